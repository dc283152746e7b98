"""The site that `make site` has built, in headless Chromium, at a laptop's width and a phone's."""

import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

ROOT = Path(__file__).parents[2]
SITE, SHOTS = ROOT / "build" / "site", ROOT / "build" / "screenshots"
WRITTEN = [*ROOT.glob("docs/*.md"), *ROOT.glob("teaching/notebooks/*.md"), ROOT / "CHANGELOG.md"]
PAGES = sorted(str(path.relative_to(ROOT).with_suffix("")) for path in WRITTEN)
PAGES += ["index", "report", "explain/uov-r3-Ip-pkc"]
PAGES += [f"explain/toy-{name}" for name in ("uov", "rainbow", "mqsign-lr", "circulant")]
SCREENS = {"laptop": {"width": 1366, "height": 768}, "phone": {"width": 375, "height": 740}}
FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
FLAGS += ["--disable-background-networking", "--disable-component-update"]

pytestmark = pytest.mark.sweep


@pytest.fixture(scope="module")
def address():
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=SITE)
    )
    Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=FLAGS, chromium_sandbox=os.getuid() != 0
        )


@pytest.fixture
def tab(browser, address):
    """Its `troubles` are errors, missing files, and requests for anything but the site."""
    page = browser.new_page()
    page.troubles = troubles = []
    page.on("pageerror", lambda error: troubles.append(str(error)))
    page.on("response", lambda response: response.status < 400 or troubles.append(response.url))

    def refuse(route):
        troubles.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), refuse)
    yield page
    page.close()


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_and_loads_nothing_from_elsewhere(tab, address, name, screen):
    tab.set_viewport_size(SCREENS[screen])
    tab.goto(f"{address}{name}.html")
    tab.evaluate("document.fonts.ready")
    tab.screenshot(path=SHOTS / screen / f"{Path(name).name}.png", full_page=True)
    assert tab.troubles == []
    assert tab.evaluate("document.documentElement.scrollWidth") <= SCREENS[screen]["width"]
    assert tab.locator(".math").count() == tab.locator(".math .katex").count()
    assert str(ROOT) not in tab.content()
    if "notebooks" in name:
        assert tab.locator(".math").count()
        assert "$" not in "".join(tab.locator("article p").all_text_contents())
        assert tab.locator(".cell_output :is(svg, img)").count() >= 2


def test_the_manuals_powers_and_indices_are_set_as_such(tab, address):
    tab.goto(f"{address}docs/attacks.html")
    assert {"n - 2o", "2.8"} <= set(tab.locator("article sup").all_text_contents())
    tab.goto(f"{address}docs/formats.html")
    assert {"k", "(j − k) mod o"} <= set(tab.locator("article sub").all_text_contents())


def test_a_request_for_another_address_is_noticed(tab, address):
    tab.goto(address)
    elsewhere = address.replace("127.0.0.1", "localhost") + "index.html"
    tab.evaluate("url => fetch(url).catch(() => null)", elsewhere)
    assert tab.troubles == [elsewhere]


@pytest.mark.parametrize(
    "words, name",
    [
        ("Cayley", "6-balanced-and-circulant"),
        ("storey", "explain/toy-rainbow"),
        ("BRANCHLESS", "docs/ci"),
        ("each verdict", "report"),
    ],
)
def test_search(tab, address, words, name):
    tab.goto(address)
    tab.fill(".sidebar-search", words)
    tab.press(".sidebar-search", "Enter")
    tab.wait_for_selector(f"ul.search a[href*='{name}.html']")
    assert tab.troubles == []
