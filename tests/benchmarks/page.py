"""Click to painted tree in Chromium, and twenty clients at once: python tests/benchmarks/page.py"""

import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from statistics import median, quantiles

from playwright.sync_api import sync_playwright
from ratios import keywords_of
from rig import corpus, seconds, serving

POSTS, SEED, CLIENTS = 100_000, 2027, 20
# A task posted from an animation frame runs once that frame has been painted.
CLICK = """(place) => new Promise((resolve) => {
    const branches = document.querySelectorAll("#tree [data-node]"), began = performance.now();
    const painted = () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
    document.addEventListener("wordtree:view", painted, { once: true });
    const click = new MouseEvent("click", { bubbles: true, cancelable: true });
    branches[Math.floor(place * branches.length)].dispatchEvent(click);
})"""


def main():
    path, rng = corpus(POSTS, SEED), random.Random(SEED)
    keywords, _ = keywords_of(path, SEED)
    with serving(path) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page, clicks = browser.new_page(viewport={"width": 1440, "height": 900}), []
        for keyword in keywords:
            page.goto(f"http://127.0.0.1:{server.port}/?q={keyword}")
            page.wait_for_timeout(300)
            clicks.append(page.evaluate(CLICK, rng.random()))
        browser.close()
        print(
            f"Click to painted tree: median {median(clicks):.0f} ms, 90% within {quantiles(clicks, n=10)[-1]:.0f} ms"
        )
        with ThreadPoolExecutor(CLIENTS) as pool:
            waits = list(pool.map(lambda keyword: seconds(server.get, "/", q=keyword), keywords * CLIENTS))
        print(
            f"{CLIENTS} clients at once: {len(waits)} pages, no errors, median wait {median(waits) * 1000:.0f} ms"
        )


if __name__ == "__main__":
    main()
