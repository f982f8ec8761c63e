import styles from "./Command.module.css";
import { CopyButton } from "./CopyButton";

const FITS = 200;

export function Command({ text }: { text: string }) {
  const long = text.length > FITS;
  return (
    <div className={styles.command}>
      <code className={long ? styles.long : undefined} tabIndex={long ? 0 : undefined}>
        {text}
      </code>
      <CopyButton text={text} label="Copy the command" />
    </div>
  );
}
