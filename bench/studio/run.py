"""Frame times and pause latency of the studio with 500 objects, in headless Chromium.

/usr/bin/python3 bench/studio/run.py
"""

import statistics
import sys
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "tests/studio"))
from chromium import Browser  # noqa: E402
from selenium.webdriver import Keys  # noqa: E402
from server import Server  # noqa: E402

FRAMES = """const [seconds, dragged, done] = arguments, times = [];
const point = (type, x) => dragged && document.querySelector(dragged).dispatchEvent(
  new PointerEvent(type, { bubbles: true, clientX: 700 + x, clientY: 300 }));
point("pointerdown", 0);
const tick = (now) => {
  times.push(now);
  point("pointermove", 100 * Math.sin(now / 300));
  if (now - times[0] < 1000 * seconds) return requestAnimationFrame(tick);
  point("pointercancel", 0);
  done(times.slice(1).map((time, i) => time - times[i]));
};
requestAnimationFrame(tick);"""

# From the click until the page has drawn the frame with which the stopped engine answered.
PAUSES = """const [count, done] = arguments, times = [];
const button = document.querySelector(".play"), clock = document.querySelector(".clock");
const clickUntil = (state) => new Promise((reached) => {
  const observer = new MutationObserver(() => {
    if (clock.dataset.state !== state) return;
    observer.disconnect();
    requestAnimationFrame(reached);
  });
  observer.observe(clock, { attributes: true });
  button.click();
});
(async () => {
  for (let i = 0; i < count; ++i) {
    await new Promise((resume) => setTimeout(resume, 200 + 17 * i));
    const began = performance.now();
    await clickUntil("paused");
    times.push(performance.now() - began);
    await clickUntil("running");
  }
  done(times);
})();"""


def factory() -> dict[str, Any]:
    """25 lines of 20 objects."""
    stage = [
        {"class": "Machine", "time": "exponential(1)"},
        {"class": "Conveyor", "length": 4, "speed": 2, "pitch": 1},
        {"class": "Buffer", "capacity": 3},
    ]
    line = [{"class": "Source"}, *stage * 6, {"class": "Sink"}]
    links = [[f"L{row}_{column}" for column in range(len(line))] for row in range(25)]
    objects = {name: kind for chain in links for name, kind in zip(chain, line, strict=True)}
    return {"horizon": 1e9, "objects": objects, "links": links}


def summary(times: list[float]) -> str:
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"median {statistics.median(times):.1f}, 95% {high:.1f}, worst {max(times):.1f} ms"


def main() -> None:
    server = Server()
    try:
        with Browser() as page:
            server.add_model("factory", factory())
            page.visit(server)
            page.open_model("factory")
            page.press("Run")
            page.await_state("running")
            for pace, keys in (("5 units a second", Keys.RIGHT * 2), ("full speed", Keys.END)):
                page.one("[aria-label=Speed]").send_keys(keys)
                measure = page.execute_async_script
                measure(FRAMES, 3, "")  # The lines fill meanwhile.
                print(f"{pace}: frames {summary(measure(FRAMES, 6, ''))}")
                print(f"{pace}: pauses {summary(measure(PAUSES, 20))}")
            page.press("Pause")
            for name, dragged in (("an object", ".object rect"), ("the floor", ".floor svg")):
                print(f"dragging {name}: frames {summary(measure(FRAMES, 3, dragged))}")
    finally:
        server.close()


if __name__ == "__main__":
    main()
