import re

import pytest
from playwright.sync_api import expect
from support import ROOT

UNNAMED_CONTROLS = """() => [...document.querySelectorAll("a, button, input, select, textarea")]
    .filter((one) => !(one.labels?.length || one.ariaLabel || (one.matches("a, button") && one.textContent.trim())))
    .map((one) => one.outerHTML)"""


@pytest.mark.parametrize("member", ["Researcher 001", None], ids=["member", "operator"])
def test_every_screen_fits_a_phone_and_names_its_controls(site, member):
    phone = {"viewport": {"width": 340, "height": 700}}
    page = site.as_member(member, **phone) if member else site.as_operator(**phone)
    menu = page.get_by_role("navigation").get_by_role("link")
    expect(menu).to_have_count(5 if member else 9)
    addresses = [link.get_attribute("href") for link in menu.all()]
    for address in [*addresses, "#/people/staff%2F7%20%23%3F"]:
        page.goto(f"{site.url}/{address}")
        page.reload()
        expect(page.get_by_role("heading", level=1)).to_be_visible()
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.get_by_role("alert").count() == 0, address
        assert page.evaluate(UNNAMED_CONTROLS) == [], address
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 340, address


def test_no_script_can_turn_text_into_markup():
    scripts = list((ROOT / "src/reciproca/api/static").rglob("*.js"))
    sinks = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|setHTML|document\.write|DOMParser|srcdoc|\beval\(")
    assert scripts
    assert [script.name for script in scripts if sinks.search(script.read_text(encoding="utf-8"))] == []
