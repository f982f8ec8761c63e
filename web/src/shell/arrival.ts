import { useEffect, useRef } from "react";

let isReturning = false;
addEventListener("popstate", () => (isReturning = true));
// The router sends this for a link.
addEventListener("pushState", () => (isReturning = false));

/** As after a page load, reading and tabbing start at the top when `place` changes. */
export function useArrival(place: string) {
  const shown = useRef(place);
  useEffect(() => {
    if (shown.current === place) return;
    shown.current = place;
    document.querySelector("main")?.focus({ preventScroll: true });
    // On the way back, the browser scrolls to where the reader was.
    if (!isReturning) scrollTo(0, 0);
  }, [place]);
}
