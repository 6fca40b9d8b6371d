// Keeps a control that has just appeared from taking a tap that was meant for what it covers.

const REACTION_MS = 600;

export function ignoreStrayTaps(newcomer) {
  if (!matchMedia("(pointer: coarse)").matches) return;
  const swallow = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const signal = AbortSignal.timeout(REACTION_MS);
  newcomer.addEventListener("click", swallow, { capture: true, signal });
}
