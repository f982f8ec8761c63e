import { createParser } from "eventsource-parser";
import { useSyncExternalStore } from "react";

import { refresh, retryUnanswered } from "./answers";
import { authorization } from "./token";

export type Connection = "connecting" | "live" | "lost" | "refused";

const RETRY_MS = 1000;
const listeners = new Set<() => void>();
let state: Connection = "connecting";
let refusals = 0;
let current: AbortController | undefined;

/** Listens for changes, in place of any earlier listener, until the token is refused. */
export function connect() {
  current?.abort();
  current = new AbortController();
  // A browser has six connections to a server, which tabs in the background would use up.
  if (!document.hidden) void listen(current.signal);
}
document.addEventListener("visibilitychange", connect);

export function useConnection(): Connection {
  return useSyncExternalStore(subscribe, () => state);
}

export function isRefused(): boolean {
  return state === "refused";
}

/** How often the server has refused a token. */
export function useRefusals(): number {
  return useSyncExternalStore(subscribe, () => refusals);
}

async function listen(signal: AbortSignal) {
  while (!signal.aborted) {
    const ending = await readEvents(signal).catch(() => "lost" as const);
    if (signal.aborted) return;
    report(ending);
    if (ending === "refused") return;
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function readEvents(signal: AbortSignal): Promise<Connection> {
  const reply = await fetch("/api/events", { headers: authorization(), signal });
  if (reply.status === 401) return "refused";
  if (!reply.ok || !reply.body) return "lost";
  const parser = createParser({
    onEvent({ event }) {
      report("live");
      if (event === "ready") void retryUnanswered();
      void refresh();
    },
  });
  const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let part = await reader.read(); !part.done; part = await reader.read()) parser.feed(part.value);
  return "lost";
}

function report(next: Connection) {
  state = next;
  if (next === "refused") refusals += 1;
  listeners.forEach((listener) => listener());
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
