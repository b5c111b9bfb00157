/** Follows the pointer from a press to its release. `drop` is not called for a mere click. */
export function drag(
  press: { clientX: number; clientY: number; button: number },
  handlers: {
    move: (at: PointerEvent) => void;
    drop?: (at: PointerEvent) => void;
    end?: () => void;
  },
) {
  if (press.button !== 0) return;
  const listening = new AbortController();
  const options = { signal: listening.signal };
  let hasMoved = false;
  addEventListener(
    "pointermove",
    (at) => {
      hasMoved ||= Math.hypot(at.clientX - press.clientX, at.clientY - press.clientY) > 4;
      if (hasMoved) handlers.move(at);
    },
    options,
  );
  for (const type of ["pointerup", "pointercancel"] as const)
    addEventListener(
      type,
      (at) => {
        listening.abort();
        if (hasMoved && type === "pointerup") handlers.drop?.(at);
        handlers.end?.();
      },
      options,
    );
}
