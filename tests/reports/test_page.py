import shutil

import pytest
from playwright.sync_api import sync_playwright

import pdlpy
from benchmarks.inputs import matmuls
from tests.support import EXAMPLE

pytestmark = pytest.mark.chromium

MARKUP = "</title></script><img src=x onerror=window.ran=1><script>window.ran=1</script>"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def show(browser, tmp_path):
    """Opens a report with no network, and fails on any error or any other request."""
    page = browser.new_context(offline=True).new_page()
    file, events = tmp_path / "report.html", []
    page.on("request", lambda request: events.append(request.url))
    page.on("pageerror", events.append)
    page.on("console", events.append)

    def open_report(report):
        file.write_text(report.to_html(), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    assert events == [file.as_uri()]


def test_the_page_has_charts_sortable_tables_source_and_precedence(show):
    page = show(pdlpy.coverage(pdlpy.load_patterns("rocm"), [EXAMPLE, pdlpy.parse_ir(matmuls(30))]))
    assert page.locator("#models rect.won").first.bounding_box()["width"] > 50
    matched = page.locator("#patterns tbody td:nth-child(3)")
    for descending in False, True:
        page.get_by_role("button", name="matched").click()
        counts = list(map(int, matched.all_inner_texts()))
        assert counts == sorted(counts, reverse=descending) != [0] * len(counts)
    assert (
        "0 applied, 1 matched"
        in page.locator(".source tr", has_text="pattern mmt_2048").inner_text()
    )
    seen = page.locator("#precedence .arc.seen title").all_text_contents()
    assert "pingpong_large_f16 beats mmt_2048x1280x5120_f16_f16_f32" in seen
    assert page.locator("#precedence .arc:not(.seen)").count() == 2


def test_the_page_leads_with_compute_and_names_the_function_of_what_is_uncovered(show):
    page = show(pdlpy.coverage(pdlpy.load_patterns("rocm"), [EXAMPLE.parent]))
    assert "FLOPs covered" in page.locator(".card").first.inner_text()
    assert "16 of 24 ops" in page.locator("#models tr", has_text="unet_block").inner_text()
    assert "@convolve in" in page.locator("#uncovered tbody tr").first.inner_text()
    assert "@narrow in" in page.locator("#uncovered tr", has_text="N = 1152").inner_text()


@pytest.mark.slow
def test_markup_in_names_stays_text(show):
    rules = f"""// {MARKUP}
    param note = "{MARKUP}"
    pattern "{MARKUP}" priority 2 {{ o = contraction _ (...) {{"{MARKUP}" = "x"}} }}
    pattern other priority 1 {{ o = contraction _ (...) where has(o, "a"), has(o, "b") }}"""
    patterns = pdlpy.parse_patterns(rules, name=MARKUP)
    text = (
        matmuls(1)
        .replace("@f0", f'@"{MARKUP}"')
        .replace("] ins(", f'] {{"{MARKUP}" = @"{MARKUP}"}} ins(')
    )
    page = show(pdlpy.coverage(patterns, [pdlpy.parse_ir(text, name=MARKUP), MARKUP]))
    assert page.evaluate("window.ran") is None
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 1)
    assert f"@{MARKUP} in" in page.locator("#uncovered").text_content()
    for part in "h1", "#models", "#patterns", "#precedence", "#uncovered", ".source":
        assert MARKUP in page.locator(part).text_content()
