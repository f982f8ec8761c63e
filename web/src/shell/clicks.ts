/** The buttons that are meant to be pressed many times in a row. */
const REPEATING = "[data-repeats], .react-flow__controls-button";

/** The second click of a double click may land on the same button, or on one that the first has shown. */
export function ignoreSecondClicks() {
  const ignore = (event: MouseEvent) => {
    const button = event.target instanceof Element ? event.target.closest("button") : null;
    if (event.detail < 2 || !button || button.matches(REPEATING)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
