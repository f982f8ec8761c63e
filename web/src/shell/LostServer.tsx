import { Notice } from "../components/Notice";

export function LostServer() {
  return (
    <Notice tone="bad" role="alert">
      <strong>The server is not answering, so what is shown may be out of date.</strong>
      <p>
        Start it again with <code>knockon serve --port {location.port || 80}</code>. This page reconnects by itself.
      </p>
    </Notice>
  );
}
