/** The command that opens the dashboard in a browser. */

import { env, type ExtensionContext, Uri, window } from "vscode";

import type { Host } from "./host";
import { addCommand } from "./notice";

export function register(context: ExtensionContext, host: Host): void {
  addCommand(context, "knockon.openDashboard", async () => {
    const link = await host.link();
    const { origin, port } = new URL(link);
    // In a remote window this forwards the port. The server refuses any other name or number.
    const outside = new URL((await env.asExternalUri(Uri.parse(origin))).toString());
    if (["127.0.0.1", "localhost"].includes(outside.hostname) && outside.port === port) {
      await env.openExternal(Uri.parse(link));
      return;
    }
    const text = `The dashboard answers only at 127.0.0.1:${port}, and the editor forwards it as ${outside.host}. Forward the port under its own number, as with ssh -L ${port}:127.0.0.1:${port}, then open its address.`;
    if (await window.showWarningMessage(text, "Copy Address")) await env.clipboard.writeText(link);
  });
}
