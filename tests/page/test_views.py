from playwright.sync_api import expect

from tests.harness.browser import confirm, press
from tests.harness.corpora import subject_texts


def test_the_map_filters_and_a_pasted_text(page, site, tickets):
    page.goto(f"/#corpus={tickets}")
    expect(page.locator(".map.drawn .map-note")).to_contain_text("300 documents")
    label = page.locator(".map-label:visible").first
    name, before = label.inner_text(), label.get_attribute("style")
    page.locator(".map").press("ArrowLeft")
    expect(page.locator(".map-label", has_text=name)).not_to_have_attribute("style", before)
    press(page, "Show the whole map")
    page.locator(".map-label", has_text=name).click(force=True)
    expect(page.get_by_role("heading", name=name)).to_be_visible()
    page.go_back()
    expect(page.locator(".cluster")).to_have_count(8)

    press(page, "Filters")
    page.get_by_label("Column").select_option("product")
    page.get_by_label("Value").fill("Label printer")
    press(page, "Apply")
    expect(page.get_by_role("heading", name="25 matches")).to_be_visible()

    text = "I cannot log in after I reset my password"
    page.get_by_role("link", name="Try a text").click()
    page.get_by_label("Paste a text").fill(text)
    press(page, "See where it lands")
    [placed] = site.post("/predict", {"texts": [text]}, corpus=tickets)["items"]
    expect(page.locator("strong.reading")).to_contain_text(placed["name"])
    page.locator(".map-pin").click(force=True)
    expect(page.get_by_role("button", name="Move to another cluster")).to_be_visible()


def test_trends_hierarchy_and_quality_on_a_phone(page, site, tickets):
    def fits_the_screen():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"/#corpus={tickets}&view=trends&interval=month")
    expect(page.get_by_role("columnheader", name="Last full month")).to_be_visible()
    page.locator(".chart canvas").first.hover(force=True)
    expect(page.locator(".tooltip .reading")).to_have_count(5)
    expect(page.get_by_role("columnheader", name="Web app")).to_be_visible()
    assert fits_the_screen()

    page.get_by_role("link", name="Hierarchy").click()
    page.get_by_role("slider").fill("2")
    expect(page.locator(".tree .branch")).to_have_count(2)
    expect(page.locator(".tree a")).to_have_count(8)
    assert fits_the_screen()

    page.get_by_role("link", name="Quality").click()
    [model] = site.get("/models", corpus=tickets)["items"]
    expect(page.locator(".tile", has_text="Accuracy")).to_contain_text(f"{model['metrics']['acc']:.3f}")
    expect(page.locator(".heat td")).to_have_count(8 * 8)
    assert sum(int(count or 0) for count in page.locator(".heat td").all_inner_texts()) == 300
    assert fits_the_screen()


def test_a_comparison_and_a_model_without_a_map(page, tickets):
    page.goto(f"/#corpus={tickets}&view=compare")
    press(page, "New comparison")
    page.get_by_role("checkbox", name="mixture").uncheck()
    page.get_by_role("checkbox", name="gsdpmm").check()
    page.get_by_label("Runs of each").fill("2")
    confirm(page, "Start")
    expect(page.get_by_text("2 of 2 runs done")).to_be_visible()
    expect(page.get_by_role("row", name="gsdpmm")).to_contain_text("±")
    page.get_by_role("link", name="1", exact=True).click()
    expect(page.get_by_text("A gsdpmm model has no map.")).to_be_visible()
    expect(page.get_by_text("not the corpus's current model")).to_be_visible()


def test_a_loss_curve_has_the_historys_own_epochs(page, site, tickets):
    model = site.retrain(tickets, algorithm="lda", k=8, params={"sweeps": 50})["model_id"]
    page.goto(f"/#corpus={tickets}&model={model}&view=quality")
    expect(page.locator(".chart canvas").first).to_be_visible()
    page.locator(".chart").first.hover()
    expect(page.locator(".tooltip strong")).to_have_text("Epoch 40")


def test_a_cluster_downloads_as_a_workbook_that_can_be_uploaded(page, site, tickets):
    first = site.get("/clusters", corpus=tickets)["items"][0]
    page.goto(f"/#corpus={tickets}&cluster={first['id']}")
    press(page, "Download")
    page.get_by_label("Excel").check()
    page.get_by_label("Only the open cluster").check()
    with page.expect_download() as saved:
        confirm(page, "Download")
    page.get_by_role("link", name="all corpora").click()
    workbook = {
        "name": saved.value.suggested_filename,
        "mimeType": "application/zip",
        "buffer": saved.value.path().read_bytes(),
    }
    page.locator("input[type=file]").set_input_files(workbook)
    expect(page.get_by_text(f"{first['size']} new documents")).to_be_visible()


def test_files_are_compressed_cacheable_and_under_a_policy(site):
    policy = site.http.get("/").headers["content-security-policy"]
    assert "default-src 'none'; script-src 'self';" in policy
    library = site.http.get("/static/bokeh/bokeh.min.js")
    assert library.headers["content-encoding"] == "gzip"
    assert site.http.get(library.url, headers={"If-None-Match": library.headers["etag"]}).status_code == 304


# Last, since a new training process has to start after it.
def test_a_job_can_be_cancelled(page, site):
    job = site.submit(subject_texts(60)[0], k=3, encoder="none", params={"steps": 1_000_000})
    page.goto(f"/#corpus={job['corpus_id']}")
    expect(page.get_by_role("progressbar")).to_be_visible()
    press(page, "Cancel")
    expect(page.get_by_text("Training was cancelled")).to_be_visible()
    assert site.get(f"/jobs/{job['id']}")["status"] == "cancelled"
