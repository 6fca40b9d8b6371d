// Keeps a control that has just appeared from taking a tap that was meant for what it covers.

const REACTION_MS = 600;

export function ignoreStrayTaps(newcomer) {
  const swallow = (event) => {
    // Only a finger: a mouse is seen to be on the control, and a key is not aimed at all.
    if (event.pointerType !== "touch") return;
    event.preventDefault();
    event.stopPropagation();
  };
  const signal = AbortSignal.timeout(REACTION_MS);
  newcomer.addEventListener("click", swallow, { capture: true, signal });
}
