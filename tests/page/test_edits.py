from playwright.sync_api import expect

from tests.harness.browser import confirm, press


def test_merge_undo_split_and_move(page, site, tickets):
    first, second, *_ = site.get("/clusters", corpus=tickets)["items"]
    page.goto(f"/#corpus={tickets}&cluster={first['id']}")
    press(page, "Merge")
    page.get_by_label("With", exact=True).select_option(str(second["id"]))
    confirm(page, "Merge")
    expect(page.locator(".panel-head")).to_contain_text(f"{first['size'] + second['size']} documents")
    press(page, "Undo merge")
    expect(page.locator(".panel-head")).to_contain_text(f"{first['size']} documents")

    page.get_by_role("list", name="Documents").get_by_role("link").first.click()
    press(page, "Move to another cluster")
    page.get_by_label("To", exact=True).select_option(str(second["id"]))
    confirm(page, "Move")
    expect(page.locator("strong.reading")).to_have_text(f"{second['name']}Moved here")

    page.get_by_role("link", name="Its cluster").click()
    press(page, "Split")
    confirm(page, "Split")
    expect(page.get_by_role("heading", name="What changed")).to_be_visible()
    expect(page.locator(".title")).to_contain_text("9 clusters")


def test_retrain_see_the_diff_and_go_back(page, site, tickets):
    earlier = site.get(f"/corpora/{tickets}")["model_id"]
    page.goto(f"/#corpus={tickets}&view=history")
    press(page, "Retrain")
    page.get_by_label("Number of clusters").fill("5")
    confirm(page, "Start")
    expect(page.locator(".tile", has_text="Vanished")).to_contain_text("3")
    page.get_by_role("link", name="History").click()
    press(page, "Make current")
    expect(page.locator(".title")).to_contain_text("8 clusters")
    assert site.get(f"/corpora/{tickets}")["model_id"] == earlier


def test_a_refused_edit_says_why(page, site, tickets):
    first, second, *_ = site.get("/clusters", corpus=tickets)["items"]
    page.goto(f"/#corpus={tickets}&cluster={first['id']}")
    press(page, "Rename")
    page.get_by_label("Name", exact=True).fill(second["name"])
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("has that name")
    assert "409" in page.faults.pop()
