"""How long the page's map takes to open, and how smoothly it pans: python -m benchmarks.page"""

import argparse
import time
from statistics import median, quantiles

from playwright.sync_api import Page

from benchmarks.service import timed_job, warm_service
from tests.harness.browser import open_tab, running_browser
from tests.harness.corpora import LABELLED, read_labelled

_VISITS = 5
_PAN_STEPS = 150
# Drags the map a step in each frame, and gives the milliseconds between frames.
_PAN = """async (steps) => {
  const map = document.querySelector(".map-canvas").getBoundingClientRect();
  const [x, y] = [map.left + map.width / 2, map.top + map.height / 2];
  let target = document.elementFromPoint(map.left + 5, map.top + 5);
  while (target.shadowRoot) target = target.shadowRoot.elementFromPoint(map.left + 5, map.top + 5);
  const send = (type, step) => target.dispatchEvent(new PointerEvent(type, {
    clientX: x + 150 * Math.sin(step / 12), clientY: y + 100 * Math.sin(step / 17),
    bubbles: true, composed: true, isPrimary: true, pointerId: 1, pointerType: "mouse", buttons: 1,
  }));
  const times = [];
  send("pointerdown", 0);
  for (let step = 1; step <= steps; step++) {
    send("pointermove", step);
    times.push(await new Promise(requestAnimationFrame));
  }
  send("pointerup", steps);
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def seconds_to_open(page: Page, address: str) -> float:
    start = time.perf_counter()
    page.goto(address, wait_until="commit")
    page.wait_for_function("() => document.querySelector('.map.drawn')", timeout=600_000)
    return time.perf_counter() - start


def frame_milliseconds(page: Page) -> list[float]:
    places = "[...document.querySelectorAll('.map-label')].map((label) => label.style.translate)"
    before = page.evaluate(places)
    frames = page.evaluate(_PAN, _PAN_STEPS)
    assert page.evaluate(places) != before, "The map did not move"
    return frames


def measure(address: str) -> None:
    with running_browser() as browser:
        seconds = []
        for visit in range(1 + _VISITS):
            with open_tab(browser) as page:
                seconds.append(seconds_to_open(page, address))
                if visit == _VISITS:
                    frames, shown = frame_milliseconds(page), page.locator(".map-note span").inner_text()
                assert not page.faults, page.faults
    print(shown)
    print(f"First visit after training: {seconds[0]:.2f} s")
    print(f"Later visits, with an empty browser cache: median {median(seconds[1:]):.2f} s of {_VISITS}")
    print(f"Frames while panning: median {median(frames):.0f} ms, 95th percentile {quantiles(frames, n=20)[-1]:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=100_000, help="How many Reddit posts to cluster.")
    parser.add_argument("--k", type=int, default=50)
    parser.add_argument("--encoder", default="auto")
    parser.add_argument("--address", help="Measure this corpus's page on a running service, and train nothing.")
    options = parser.parse_args()
    if options.address:
        return measure(options.address)
    documents = read_labelled(LABELLED / "reddit.jsonl.xz")[: options.documents]
    with warm_service(with_celery=False) as service:
        timed_job(service, documents, k=options.k, encoder=options.encoder)
        [corpus] = service.get("/corpora")["items"]
        return measure(f"{service.http.base_url}/#corpus={corpus['id']}")


if __name__ == "__main__":
    main()
