import csv
import io

from playwright.sync_api import expect

from tests.harness.browser import MARKUP, assert_no_markup, confirm, drop_file, open_tab, press
from tests.harness.corpora import subject_texts
from tests.harness.service import Service


def as_csv(rows):
    out = io.StringIO()
    csv.writer(out).writerows(rows)
    return out.getvalue()


def test_from_dropping_a_file_to_downloading_results_with_markup_kept_as_text(page):
    texts, labels = subject_texts(60)
    texts[0] += f" {MARKUP}"
    rows = [
        (text, MARKUP + label, f"2026-03-{1 + row // 3:02}")
        for row, (text, label) in enumerate(zip(texts, labels, strict=True))
    ]
    page.goto("/")
    drop_file(page, "notes.csv", as_csv([("text", MARKUP, "created"), *rows]))
    expect(page.get_by_text("60 new documents")).to_be_visible()
    expect(page.get_by_role("checkbox", name="text", exact=True)).to_be_checked()
    expect(page.get_by_role("columnheader", name=MARKUP)).to_be_visible()
    page.get_by_label("Label", exact=True).select_option(MARKUP)
    expect(page.get_by_role("columnheader", name="Label")).to_be_visible()
    assert_no_markup(page)
    page.get_by_label("Number of clusters").fill("3")
    page.get_by_text("More options").click()
    page.get_by_label("Encoder").select_option("none")
    page.get_by_label("Parameters").fill('{"steps": 10}')
    press(page, "Find clusters")

    expect(page.locator(".map.drawn")).to_be_visible()
    expect(page.locator(".cluster .figure")).to_have_text(["20"] * 3)
    page.get_by_role("searchbox").fill("onerror")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="alert(1)").click()
    expect(page.locator(".text")).to_have_text(texts[0])
    expect(page.get_by_role("list", name="Similar documents").get_by_role("link")).to_have_count(10)
    page.locator(".map-pin").hover(force=True)
    expect(page.locator(".tooltip")).to_contain_text(f"Label: {MARKUP}space")
    assert_no_markup(page)

    page.get_by_role("link", name="Its cluster").click()
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill(MARKUP)
    confirm(page, "Rename")
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    expect(page.locator(".map-label", has_text=MARKUP)).to_be_visible()
    assert_no_markup(page)
    for view in "Hierarchy", "Quality", "Trends":
        page.get_by_role("link", name=view).click()
        expect(page.locator(".sheet").get_by_role("link", name=MARKUP).first).to_be_visible()
        assert_no_markup(page)

    press(page, "Download")
    with page.expect_download() as saved:
        confirm(page, "Download")
    assert saved.value.suggested_filename == "notes-clusters.csv"
    exported = list(csv.DictReader(io.StringIO(saved.value.path().read_text("utf-8-sig"))))
    assert [row["text"] for row in exported] == texts
    assert [MARKUP in row.values() for row in exported] == [label == "space" for label in labels]


def test_the_reader_asks_for_the_order_of_dates(page):
    rows = [(text, f"0{1 + row}/02/2026") for row, text in enumerate(subject_texts(6)[0])]
    page.goto("/")
    page.locator("input[type=file]").set_input_files(
        {"name": "dates.csv", "mimeType": "text/csv", "buffer": as_csv([("text", "created"), *rows]).encode()}
    )
    expect(page.locator(".notice:visible")).to_contain_text("whether the day or the month comes first")
    page.get_by_label("Dates").select_option("day_first")
    expect(page.get_by_role("cell", name="3 Feb 2026")).to_be_visible()


def test_add_the_days_export_then_delete_the_corpus(page, site, tickets):
    page.goto(f"/#corpus={tickets}&view=history")
    press(page, "Add documents")
    rows = [
        (f"N{row}", "2026-10-31", "Web app", "Charged twice", "My invoice is wrong.", "billing") for row in range(30)
    ]
    drop_file(page, "today.csv", as_csv([("id", "created", "product", "subject", "body", "label"), *rows]))
    press(page, "Add to the corpus")
    expect(page.locator(".title")).to_contain_text("330 documents")
    expect(page.locator(".tile", has_text="Spike")).to_contain_text("invoice")

    page.get_by_role("link", name="all corpora").click()
    page.get_by_role("button", name="Delete tickets.csv").first.click()
    confirm(page, "Delete")
    assert site.http.get(f"/corpora/{tickets}").status_code == 404
    page.go_back()
    expect(page.get_by_text("This is no longer here")).to_be_visible()
    assert "404" in page.faults.pop()


def test_it_asks_for_a_key_and_sends_it_only_as_a_header(browser, tmp_path):
    key = "sésame"
    with Service(tmp_path, api_key=key) as service, open_tab(browser) as page:
        addresses, reader = [], service.run("keys", "create", "reader", "--read-only").stdout.strip()
        page.on("request", lambda request: addresses.append(request.url))
        page.goto(str(service.http.base_url))
        page.get_by_label("API key").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_text("That key was not accepted.")).to_be_visible()
        page.get_by_label("API key").fill(reader)
        page.keyboard.press("Enter")
        drop_file(page, "notes.txt", "One text.\nAnother text.")
        expect(page.get_by_role("alert")).to_contain_text("can read and predict, but not change")

        press(page, "Change key")
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        page.reload()
        expect(page.get_by_text("Nothing here yet")).to_be_visible()
        assert all("401" in fault or "403" in fault for fault in page.faults)
        assert not any(reader in address for address in [*addresses, page.url])
