import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useMemo, useRef } from "react";

import styles from "./Code.module.css";
import { type CodeLine, CodeRow } from "./CodeRow";
import { highlight } from "./highlight";

export type { CodeLine, LineState } from "./CodeRow";

/** Up to this many lines are all in the page, where the browser's search finds them. */
const WHOLE_LINES = 400;
const LINE_PIXELS = 20;

interface Props {
  path: string;
  lines: CodeLine[];
  /** The number of the line to bring into view. */
  focus?: number;
  onSelect?: (line: number) => void;
}

export function Code({ path, lines, focus, onSelect }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const texts = JSON.stringify(lines.map((line) => line.text));
  // Keyed by the text, so that a new state or note does not colour the file again.
  const pieces = useMemo(() => highlight(path, JSON.parse(texts) as string[]), [path, texts]);
  const isLong = lines.length > WHOLE_LINES;
  const visible = useVirtualizer({
    enabled: isLong,
    count: lines.length,
    getScrollElement: () => frame.current,
    estimateSize: () => LINE_PIXELS,
    overscan: 30,
    useFlushSync: false,
  });

  const focused = focus === undefined ? -1 : lines.findIndex((it) => it.number === focus && it.sign !== "-");
  useEffect(() => {
    const box = frame.current;
    if (!box || focused < 0) return;
    const row = box.querySelector<HTMLElement>(`[data-index="${focused}"]`);
    if (!row) return visible.scrollToIndex(focused, { align: "center" });
    const top = row.getBoundingClientRect().top - box.getBoundingClientRect().top;
    if (top < 0 || top > box.clientHeight - 4 * LINE_PIXELS) box.scrollTop += top - box.clientHeight / 3;
  }, [focused, path, visible]);

  function step(event: KeyboardEvent) {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!onSelect || !by) return;
    event.preventDefault();
    const next = lines[focused < 0 ? 0 : focused + by]?.number;
    if (next !== undefined) onSelect(next);
  }

  const items = visible.getVirtualItems();
  const indexes = isLong ? items.map((item) => item.index) : lines.map((_, index) => index);
  const around = { paddingTop: items[0]?.start, paddingBottom: visible.getTotalSize() - (items.at(-1)?.end ?? 0) };
  return (
    <div ref={frame} className={styles.code} role="group" aria-label={`Lines of ${path}`} tabIndex={0} onKeyDown={step}>
      <div className={styles.lines} style={isLong ? around : undefined}>
        {indexes.map((index) => {
          const line = lines[index];
          return (
            line && (
              <div key={index} data-index={index} ref={isLong ? visible.measureElement : undefined}>
                <CodeRow line={line} pieces={pieces[index] ?? []} focused={index === focused} onSelect={onSelect} />
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}
