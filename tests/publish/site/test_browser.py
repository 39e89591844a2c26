"""The site in headless Chromium, from file:// and with the network off."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@contextmanager
def opened(browser, path, **options):
    """A tab, which must meet no error and ask for nothing but files."""
    faults = []
    with browser.new_context(offline=True, **options) as context:
        tab = context.new_page()
        tab.on("pageerror", faults.append)
        tab.on("requestfailed", lambda request: "ABORTED" in request.failure or faults.append(request.url))
        tab.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        tab.goto(path.as_uri())
        yield tab
    assert not faults


def test_search_puts_headline_results_first_and_leads_to_them(browser, bundled_site):
    with opened(browser, bundled_site / "index.html") as tab:
        tab.fill("#search", "holder")
        expect(tab.locator("#results li").first).to_contain_text("Hölder")
        tab.fill("#search", "zzzz")
        expect(tab.locator("#results")).to_have_text("No matches")
        tab.fill("#search", "Exp4's regret")
        tab.press("#search", "Enter")
        expect(tab).to_have_url((bundled_site / "cert/exp4.regret.html").as_uri())


def test_formulas_and_their_links_need_no_script(browser, bundled_site):
    with opened(browser, bundled_site / "cert/minimax.lower-bound.html", java_script_enabled=False) as tab:
        top, bottom = (part.bounding_box() for part in tab.locator(".statement mfrac > *").all())
        assert top["y"] + top["height"] <= bottom["y"]
        expect(tab.locator("#search")).to_be_hidden()
        tab.click(".statement math a:text-is('regret')")
        expect(tab.locator(":target")).to_have_id("regret")


def test_the_graph_traces_and_leads_to_pages(browser, bundled_site):
    with opened(browser, bundled_site / "topic/exp4.html") as tab:
        tab.hover(".graph [data-id='exp4.regret-any-rate']")
        traced = {box.get_attribute("data-id") for box in tab.locator(".graph a.traced").all()}
        assert {"exp4.one-round", "exp4.regret"} <= traced and "exp4.tuning" not in traced
        tab.click(".graph [data-id='exp4.regret']")
        expect(tab.locator(".kicker")).to_contain_text("exp4.regret")


def test_a_citation_is_copied(browser, paper_site):
    with opened(
        browser, paper_site / "cert/paper.double.html", permissions=["clipboard-read", "clipboard-write"]
    ) as tab:
        tab.click("[data-format=latex] + button")
        expect(tab.locator("[data-format=latex] + button")).to_have_text("Copied")
        assert tab.evaluate("navigator.clipboard.readText()").startswith(r"\certref{cert:paper.double@")


def test_users_text_runs_nowhere(browser, paper_site):
    with opened(browser, paper_site / "cert/paper.double.html") as tab:
        tab.fill("#search", "twice")
        expect(tab.locator("#results a").first).to_have_text("Twice <img src=x onerror=alert(1)>")
        assert tab.evaluate("window.hacked") is None and tab.locator("img").count() == 0


@pytest.mark.parametrize("page", ["index", "topic/exp3ix", "cert/thompson.label-bound", "file/bandit.history"])
def test_pages_fit_a_phone(browser, bundled_site, page):
    with opened(browser, bundled_site / f"{page}.html", viewport=PHONE) as tab:
        assert tab.evaluate("document.fonts.load('1em \"LM Math\"').then(fonts => fonts.length)") == 1
        assert tab.evaluate("document.fonts.ready.then(() => document.documentElement.scrollWidth)") <= PHONE["width"]


def test_a_long_statement_wraps_rather_than_scrolls(browser, bundled_site):
    with opened(browser, bundled_site / "cert/minimax.value.html", viewport=PHONE) as tab:
        tab.evaluate("document.fonts.ready")
        assert tab.locator(".statement .formula").evaluate_all("all => all.every(f => f.scrollWidth <= f.clientWidth)")


def test_the_colours_follow_the_readers_choice(browser, bundled_site):
    brightness = "getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] / 255"
    with opened(browser, bundled_site / "index.html", color_scheme="dark") as tab:
        assert tab.evaluate(brightness) < 0.2
        tab.emulate_media(color_scheme="light")
        assert tab.evaluate(brightness) > 0.8
