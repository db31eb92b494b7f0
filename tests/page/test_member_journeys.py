import re
from urllib.parse import quote

from playwright.sync_api import expect


def cards(page, title="Peers"):
    return page.get_by_role("list", name=title, exact=True).locator("> li")


def names(page, title="Peers"):
    return cards(page, title).get_by_role("heading")


def open_screen(page, label):
    page.get_by_role("navigation").get_by_role("link", name=label).click()


def press(within, label):
    within.get_by_role("button", name=label, exact=True).click()


def test_a_stranger_sees_only_the_gate_and_can_paste_a_link(site):
    site.allow_status(401)
    page = site.visit(f"{site.url}/")
    page.get_by_label("Link or token").fill("not-a-token")
    press(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("not valid")
    page.get_by_label("Link or token").fill(site.post("links", people=["Researcher 002"])["links"][0]["url"])
    press(page, "Sign in")
    expect(page.get_by_role("heading", name="Your peers")).to_be_visible()
    press(page, "Sign out")
    expect(page.get_by_label("Link or token")).to_be_visible()


def test_cards_show_the_list_of_the_api_with_both_fits_and_the_reasons(site):
    page, peers = site.as_member("Researcher 003"), site.get("researchers/researcher-003/peers")["peers"]
    expect(names(page)).to_have_text([peer["peer"] for peer in peers])
    assert "token" not in page.url
    you, them = (round(100 * peers[0][side]) for side in ("suits_you", "suits_them"))
    expect(cards(page).first).to_contain_text(f"Suits you{you}Suits them{them}")
    expect(cards(page).first.get_by_role("listitem")).to_have_text(peers[0]["reasons"])
    drawing = page.get_by_role("group", name="The neighbourhood of Researcher 003")
    drawing.get_by_role("link", name=peers[0]["peer"]).press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(peers[0]["peer"])
    expect(page.get_by_text("Number 1 on the list.")).to_be_visible()
    expect(names(page, "Introduction path").first).to_have_text("Researcher 003")
    expect(names(page, "Introduction path").last).to_have_text(peers[0]["peer"])


def test_a_request_is_accepted_and_a_declined_one_looks_like_silence(site):
    sender = site.as_member("Researcher 004")
    willing, unwilling, unwanted = (names(sender).nth(place).inner_text() for place in range(3))
    for place, label in enumerate(["Get in touch", "Get in touch", "Not for me"]):
        press(cards(sender).nth(place), label)
        expect(cards(sender).nth(place)).to_contain_text("Set aside" if place == 2 else "Request sent")

    for who, label, outcome in [(willing, "Accept", "Connected"), (unwilling, "Decline", "Set aside")]:
        page = site.as_member(who)
        open_screen(page, re.compile(r"Inbox \d+ waiting"))
        request = cards(page, "Waiting for you").filter(has_text="Researcher 004")
        press(request, label)
        expect(request).to_contain_text(outcome)

    sender.reload()
    expect(names(sender)).to_have_count(10)
    assert not {willing, unwilling, unwanted} & set(names(sender).all_inner_texts())
    open_screen(sender, "Inbox")
    for title, who in [("Connected", willing), ("Sent", unwilling), ("Set aside", unwanted)]:
        expect(names(sender, title).first).to_have_text(who)


def test_search_works_from_the_keyboard_alone(site):
    page = site.as_member("Researcher 005")
    expect(cards(page).first).to_be_visible()
    page.keyboard.type("/zzzz")
    expect(page.get_by_text("Nobody matches “zzzz”.")).to_be_visible()
    page.keyboard.press("Control+a")
    page.keyboard.type("res 01")
    second = site.get("researchers?q=res+01")["researchers"][1]
    expect(page.get_by_role("listbox").get_by_role("option").nth(1)).to_contain_text(second["name"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page).to_have_title(f"{second['name']} · Reciproca")
    expect(page.get_by_role("main")).to_be_focused()
    profile = site.get(f"researchers/{second['id']}")
    for text in (profile["topics"][0], profile["papers"][0]["title"]):
        expect(page.get_by_role("main")).to_contain_text(text)


def test_filters_narrow_the_list_and_a_bad_one_says_why(site):
    site.allow_status(404)
    page = site.as_member("Researcher 006")
    press(page, "Filters")
    page.get_by_label("Institution", exact=True).fill("University B")
    page.get_by_label("How many").select_option("5")
    press(page, "Apply")
    peers = site.get("researchers/researcher-006/peers?k=5&institution=University+B")["peers"]
    expect(names(page)).to_have_text([peer["peer"] for peer in peers])
    page.get_by_label("Institution", exact=True).fill("Atlantis")
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("Atlantis")
    press(page, "Clear")
    expect(names(page)).to_have_count(10)


def test_settings_are_stored_and_opting_out_ends_the_list(site):
    page = site.as_member("Researcher 080")
    open_screen(page, "Settings")
    page.get_by_label("Interests").fill("tidal pools")
    page.get_by_label("Questions a week").fill("0")
    page.get_by_label("Opt out of suggestions").check()
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    stored = site.get("researchers/researcher-080/settings")
    assert stored == {"interests": "tidal pools", "capacity": 0, "opted_out": True}
    open_screen(page, "Your peers")
    expect(page.get_by_text("You have opted out")).to_be_visible()


def test_a_text_gets_peers_and_a_question_gets_experts(site):
    page, text = site.as_member("Researcher 007"), site.get("researchers/researcher-002")["interests"]
    open_screen(page, "Peers for a text")
    page.get_by_label("Abstract or interests").fill(text)
    page.keyboard.press("Control+Enter")
    peers = [peer["peer"] for peer in site.post("peers", text=text)["peers"]]
    expect(names(page)).to_have_text(peers)

    open_screen(page, "Who can answer?")
    page.get_by_label("Question").fill(text)
    press(page, "Find experts")
    experts = site.post("experts", title=text, asker="researcher-007")["experts"]
    expect(names(page, "Experts")).to_have_text([expert["expert"] for expert in experts])
    expect(cards(page, "Experts").first).to_contain_text(experts[0]["reason"])
    page.go_back()
    expect(names(page)).to_have_text(peers)


def test_markup_in_names_and_titles_stays_text(site):
    page, name = site.as_member("Researcher 008"), f"Mallory {site.markup}"

    def expect_only_text(locator, text):
        expect(locator).to_contain_text(text)
        assert page.locator("img[src=x], b:text-is('bold')").count() == 0

    page.get_by_label("Search people").fill("mallory")
    expect_only_text(page.get_by_role("listbox"), name)
    page.keyboard.press("Enter")
    expect_only_text(page.get_by_role("heading", level=1), name)
    expect_only_text(page.get_by_role("main"), f"Quokkas {site.markup}")
    expect_only_text(page.get_by_role("group", name="The neighbourhood of"), name)
    press(page, "Get in touch")
    expect(page.get_by_text("Request sent")).to_be_visible()
    open_screen(page, "Inbox")
    expect_only_text(cards(page, "Sent").first, "Lab <img src=x")
    open_screen(page, "Peers for a text")
    page.get_by_label("Abstract or interests").fill("quokkas")
    page.get_by_text("Filters").click()
    page.get_by_label("Topic").fill("quokkas")
    press(page, "Find peers")
    expect_only_text(page.get_by_role("list", name="Peers"), name)
    page.goto(f"{site.url}/#/{quote(site.markup)}")
    expect_only_text(page.get_by_role("main"), "There is no such page")


def test_a_failed_list_can_be_tried_again(site):
    site.allow_status(503)
    page = site.as_member("Researcher 009")
    expect(cards(page).first).to_be_visible()
    page.route("**/peers?*", lambda route: route.fulfill(status=503, body="A proxy's own page"), times=1)
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("status 503")
    press(page, "Try again")
    expect(cards(page)).to_have_count(10)


def test_the_theme_follows_the_system_until_it_is_switched(site):
    page = site.as_member("Researcher 010", color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(18, 22, 21)")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 246, 242)")
