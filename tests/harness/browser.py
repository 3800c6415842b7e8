"""The system's Chromium, headless, and tabs that note what goes wrong in them."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

MARKUP = "</script><script>alert(1)</script><img src=x onerror=alert(2)>"
"""Text that does harm if it is ever read as HTML."""


def chromium_program():
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def running_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium_program(), args=["--disable-gpu", "--disable-quic"]
        )
        yield browser
        browser.close()


@contextmanager
def open_tab(browser, **options):
    """A page with nothing cached. Its `faults` are the console's errors, uncaught exceptions and scripts' alerts."""
    with browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options) as context:
        page = context.new_page()
        page.faults = []
        page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(error.stack or error.message))
        page.on("dialog", lambda dialog: (page.faults.append(f"alert: {dialog.message}"), dialog.dismiss()))
        yield page


def drop_file(page, name, content):
    """As if it were dragged from the desktop."""
    dragged = page.evaluate_handle(
        "([name, text]) => { const all = new DataTransfer(); all.items.add(new File([text], name)); return all; }",
        [name, content],
    )
    page.locator(".drop").dispatch_event("drop", {"dataTransfer": dragged})


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def confirm(page, name):
    """Presses a dialog's button, and waits for the dialog to go."""
    press(page.get_by_role("dialog"), name)
    page.get_by_role("dialog").wait_for(state="detached")


def assert_no_markup(page):
    assert page.locator("img[src=x], [onerror], :is(main, dialog, header) script").count() == 0
