"""The HTML reports, in a real browser."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.support.claude import Session

HOSTILE = "<script>alert(1)</script><img src=http://127.0.0.1:9/x onerror=alert(2)>\x1b[31m"
AS_TEXT = "<script>alert(1)</script>"


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "Chromium is not installed"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, plantrack, tmp_path):
    """Open a command's page. The test fails on any error, dialog or request that it causes."""
    path, trouble = tmp_path / "report.html", []
    context = browser.new_context()

    def open_page(*command, width=1200):
        plantrack(*command, "--html", path)
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: trouble.append(str(what)))
        page.on("request", lambda asked: asked.url == path.as_uri() or trouble.append(asked.url))
        page.goto(path.as_uri(), wait_until="networkidle")
        return page

    yield open_page
    context.close()
    assert trouble == []


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


def brightness(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return int(colour.removeprefix("rgb(").split(",")[0])


@pytest.mark.parametrize("command", ["stats", "retro"])
def test_a_page_fits_a_phone_follows_the_theme_and_unfolds_by_keyboard(visit, command):
    page = visit(command, "--demo", width=360)
    light = brightness(page)
    page.emulate_media(color_scheme="dark")
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.tagName") == "SUMMARY":
            break
    page.keyboard.press("Enter")

    assert page.locator("details[open]").count() == 1
    assert brightness(page) < 50 < 200 < light
    assert not overflows(page)


def test_the_charts_are_drawn_to_scale(visit):
    for day, output in ((13, 100_000), (14, 200_000)):
        Session(start=f"2026-03-{day}T10:00:00Z").say("a", output=output).save()
    page = visit("stats", "--until", "2026-03-14")
    bars = page.locator(".chart").first.locator(".columns > span > span").all()
    heights = [bar.bounding_box()["height"] for bar in bars]

    assert heights[:12] == [0] * 12
    assert heights[13] == pytest.approx(2 * heights[12], abs=2)
    assert heights[12] > 30


def test_each_proposal_has_its_accept_command(visit):
    assert "plantrack retro accept f1" in visit("retro", "--demo").inner_text("main")


@pytest.mark.parametrize("command", ["stats", "retro"])
def test_hostile_text_stays_text(visit, command):
    for _ in range(3):
        session = Session(cwd=f"/work/{HOSTILE.replace('/', '')}").prompt("commit it")
        session.model = HOSTILE + "x" * 200
        session.tool(HOSTILE, {}, HOSTILE, error=True).bash("git add -A").say("Done.")
        session.prompt(f"No, never use git add -A {HOSTILE}").save()
    page = visit(command, width=360)
    page.evaluate("document.querySelectorAll('details').forEach(one => one.open = true)")

    assert page.locator("script, img").count() == 0
    assert AS_TEXT in page.inner_text("main")
    assert "\x1b" not in page.content()
    assert not overflows(page)


def test_the_plan_reads_without_colour(visit, plantrack, repo):
    (repo / "plan.md").write_text(
        "## Checkout\n- [x] the cart\n- [ ] the payment\n- [ ] the mail\n"
    )
    plantrack("plan", "import", "plan.md", "--yes")
    plantrack("task", "start", "k2")
    steps = visit("stats").locator(".timeline ul .badge")

    assert steps.all_inner_texts() == ["done", "in progress", "planned"]
    colours = {step.evaluate("one => getComputedStyle(one).color") for step in steps.all()}
    assert len(colours) == 3
