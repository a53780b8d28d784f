// This runs before the rest of the page has come, so that a click made meanwhile is not lost.

/** @type {MouseEvent | undefined} */
let earlyClick;
const isLoading = () => document.body?.dataset.ready === undefined;
addEventListener(
  "click",
  (event) => {
    if (!isLoading()) return;
    earlyClick = event;
    event.stopPropagation();
  },
  { capture: true },
);
