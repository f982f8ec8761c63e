const KEY = "knockon.token";
/** How long a new tab waits for another to hand it the token, before it asks the user. */
const HANDOVER_MS = 300;
// Only pages of the same address and port can listen.
const tabs = new BroadcastChannel(KEY);

/** Moves a token from the address's fragment to the tab's storage. Says whether there was one. */
export function takeTokenFromAddress(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  setToken(token);
  return true;
}

/**
 * A link that is opened in a new tab starts with an empty storage, so the open tabs pass the token
 * on. `isAccepted` says whether this tab's is worth passing, and `onLate` is for one that comes late.
 */
export async function shareTokenAmongTabs(isAccepted: () => boolean, onLate: () => void): Promise<void> {
  let onToken = onLate;
  tabs.onmessage = ({ data: token }: MessageEvent<string | null>) => {
    if (token === null) {
      if (hasToken() && isAccepted()) tabs.postMessage(sessionStorage.getItem(KEY));
    } else if (!hasToken()) {
      setToken(token);
      onToken();
    }
  };
  if (hasToken()) return;
  tabs.postMessage(null);
  await new Promise<void>((resolve) => {
    onToken = resolve;
    setTimeout(resolve, HANDOVER_MS);
  });
  onToken = onLate;
}

/** Takes a token, or the whole link that holds one. */
export function setToken(text: string) {
  const inLink = /^http:\/\/[^#]+#(token=.*)/.exec(text.trim())?.[1];
  const token = new URLSearchParams(inLink).get("token") ?? text.trim();
  // No token has other characters, and `fetch` would throw on them as it does on a lost server.
  sessionStorage.setItem(KEY, token.replace(/[^ -~]/g, "?"));
}

export function hasToken(): boolean {
  return Boolean(sessionStorage.getItem(KEY));
}

export function authorization(): Record<string, string> {
  return hasToken() ? { Authorization: `Bearer ${sessionStorage.getItem(KEY)}` } : {};
}
