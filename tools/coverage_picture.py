"""Photographs the top of a coverage page. With no arguments, it renews the README's picture.

python -m tools.coverage_picture [PICTURE PATTERNS IR...]
"""

import shutil
import sys

from playwright.sync_api import sync_playwright

import pdlpy

README_PICTURE = "docs/coverage.png", "rocm", "examples"
WIDTH = 1200


def photograph(picture: str, patterns: str, *models: str) -> None:
    report = pdlpy.coverage(pdlpy.load_patterns(patterns), models)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.set_content(report.to_html())
        bottom = page.evaluate("document.querySelector('#patterns').getBoundingClientRect().bottom")
        area = {"x": 0, "y": 0, "width": WIDTH, "height": bottom + 16}
        page.screenshot(path=picture, full_page=True, clip=area)


if __name__ == "__main__":
    photograph(*sys.argv[1:] or README_PICTURE)
