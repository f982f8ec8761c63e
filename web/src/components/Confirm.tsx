import { type ReactNode, useId, useRef } from "react";

import styles from "./Confirm.module.css";

interface Props {
  /** The text of the button that asks, and of the one that agrees. */
  label: string;
  title: string;
  onConfirm: () => void;
  disabled?: boolean;
  children?: ReactNode;
}

/** A button that asks before it does what cannot be undone. */
export function Confirm({ label, title, onConfirm, disabled, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  function agree() {
    dialog.current?.close();
    onConfirm();
  }
  return (
    <>
      <button type="button" className="danger" disabled={disabled} onClick={() => dialog.current?.showModal()}>
        {label}
      </button>
      <dialog ref={dialog} aria-labelledby={heading} className={styles.dialog}>
        <div className="stack">
          <h2 id={heading}>{title}</h2>
          {children && <div>{children}</div>}
          <div className={styles.choices}>
            <button type="button" onClick={() => dialog.current?.close()}>
              Cancel
            </button>
            <button type="button" className="danger" onClick={agree}>
              {label}
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
