"""Fixtures that every part shares: real posts, the command, a server on loopback, and Chromium."""

import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _home(tmp_path_factory):
    """Corrections that have no place beside their file go here, not among the developer's own."""
    os.environ["WORDTREE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def shared():
    """The folder of real posts and exports beside the checkout. They are other people's, so it may be absent."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        if os.environ.get("CI"):
            pytest.fail("no ../shared folder of real posts, so the accuracy floors cannot be checked")
        pytest.skip("no ../shared folder of real posts")
    return folder


@pytest.fixture(scope="session")
def samples():
    return ROOT / "samples"


@pytest.fixture
def command(tmp_path):
    """Run `wordtree` as a process of its own, in an empty folder."""

    def run(*arguments, stdin=""):
        done = subprocess.run(
            [sys.executable, "-m", "wordtree", *map(str, arguments)],
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def serve():
    """Serve a `Workspace` under waitress on a free loopback port, and give its address."""
    from wordtree.options import Serving
    from wordtree_web.server import listen, make_server

    def start(workspace, guard=None):
        listener = listen(Serving(port=0))
        threading.Thread(target=make_server(workspace, listener, guard).run, daemon=True).start()
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    return start


@pytest.fixture(scope="session")
def browser():
    """The system's Chromium or Chrome, or the one that CHROMIUM names, or else Playwright's own."""
    from playwright.sync_api import Error, sync_playwright

    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome", "chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        if not path and not Path(playwright.chromium.executable_path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], capture_output=True)
        try:
            chromium = playwright.chromium.launch(
                executable_path=path, args=["--disable-gpu", "--disable-quic"]
            )
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("no Chromium: install it, or name it in the variable CHROMIUM")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A desktop tab. Its test fails if anything is left in `page.problems`: console errors and exceptions."""
    context = browser.new_context(
        viewport={"width": 1440, "height": 900}, locale="en-US", reduced_motion="reduce"
    )
    page = context.new_page()
    page.set_default_timeout(20_000)
    page.problems = []
    page.on("console", lambda message: message.type == "error" and page.problems.append(message.text))
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    yield page
    context.close()
    assert not page.problems


@pytest.fixture(scope="session")
def axe():
    """The serious and critical accessibility faults that axe-core finds in a page."""
    from axe_playwright_python.sync_playwright import Axe

    def faults(page):
        found = Axe().run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        return [(each["id"], node["html"][:200]) for each in serious for node in each["nodes"][:3]]

    return faults
