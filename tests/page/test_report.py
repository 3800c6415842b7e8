import pytest
from playwright.sync_api import expect

from app.page.report import render_report
from tests.harness.browser import MARKUP, assert_no_markup, open_tab


@pytest.mark.parametrize("has_map", [True, False])
def test_the_report_works_offline_and_keeps_text_as_text(browser, site, tickets, tmp_path, has_map):
    [model] = site.get("/models", corpus=tickets)["items"]
    clusters = site.get("/clusters", corpus=tickets)["items"]
    points = site.get("/map", corpus=tickets, limit=100)["items"] if has_map else None
    clusters[0] |= {"name": MARKUP, "examples": [{"document_id": "1", "snippet": f"<!-- {MARKUP}"}]}
    snippets = {point["document_id"]: MARKUP for point in points or []}
    file = tmp_path / "report.html"
    file.write_text(render_report(f"</title>{MARKUP}", model, clusters, points, snippets), "utf-8")

    with open_tab(browser, offline=True) as page:
        page.goto(file.as_uri())
        expect(page).to_have_title(f"</title>{MARKUP}")
        expect(page.locator(".cluster")).to_have_count(8)
        page.locator(".cluster").first.click()
        expect(page.locator("h2")).to_have_text(MARKUP)
        expect(page.locator("li.item")).to_contain_text(f"<!-- {MARKUP}")
        expect(page.locator(".map.drawn")).to_have_count(int(has_map))
        if has_map:
            expect(page.locator(".map-note")).to_contain_text("A sample of 100 of 300 documents")
            page.goto(f"{file.as_uri()}#cluster={points[0]['cluster']}&document={points[0]['document_id']}")
            page.locator(".map-pin").hover(force=True)
            expect(page.locator(".tooltip p").first).to_have_text(MARKUP)
        assert_no_markup(page)
        assert page.faults == []
