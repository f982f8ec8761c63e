const KEY = "knockon.token";

/** Moves a token from the address's fragment to the tab's storage. Says whether there was one. */
export function takeTokenFromAddress(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return false;
  history.replaceState(null, "", location.pathname + location.search);
  setToken(token);
  return true;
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
