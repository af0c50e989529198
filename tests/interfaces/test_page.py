"""The page in headless Chromium. A script error, or a request to any other address, fails the test."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from answerpath import Workspace
from answerpath.interfaces.http.access import Access
from answerpath.interfaces.http.app import create_app

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("ANSWERPATH_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("install Chromium, or set ANSWERPATH_BROWSER")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def visit(browser, serve):
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )

    def start(workspace, access=None):
        address = serve(create_app(workspace, access))
        page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
        page.goto(address)
        return page

    yield start
    page.close()
    assert faults == []


def ask(page, question):
    page.get_by_role("textbox", name="Question").fill(question)
    page.keyboard.press("Enter")


def upload(page, name, content):
    page.locator("#files").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
    )


def test_from_an_empty_workspace_to_a_corrected_answer(visit, tmp_path):
    workspace = Workspace(tmp_path / "db")
    page = visit(workspace)
    expect(page.get_by_role("heading", name="Start with a file")).to_be_visible()
    upload(
        page, "firms.csv", f"subject,relation,object\nZeno Ltd,owns,Arbo Ltd\nArbo Ltd,based_in,{MARKUP}\n"
    )
    expect(page.locator(".reading")).to_contain_text("triples")
    assert workspace.info().facts == 0
    page.get_by_role("button", name="Import 2 facts").click()
    page.get_by_role("link", name="Ask a question").click()

    ask(page, "Where is Arbo Ltd based?")
    expect(page.locator(".only")).to_have_text(MARKUP)
    expect(page.locator(".understood")).to_contain_text("Start at Arbo Ltd, then follow “based in”.")
    expect(page.locator(".node")).to_have_text(["Arbo Ltd", MARKUP])
    page.locator(".node.origin").press("Enter")
    expect(page.locator(".node.extra")).to_have_text("Zeno Ltd")
    page.locator(".fact").press("Enter")
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text("firms.csv:3")
    expect(page.locator(".cited")).to_contain_text(MARKUP)
    assert page.locator("img").count() == 1  # the logo
    page.keyboard.press("Escape")

    page.get_by_role("button", name="This is the answer").click()
    page.keyboard.type("Tarn\nDorra")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".feedback")).to_contain_text("Saved")
    assert [(e.question, e.answers) for e in workspace.examples()] == [
        ("Where is Arbo Ltd based?", ("Tarn", "Dorra"))
    ]


def test_a_bad_file_names_its_line_and_can_be_imported_without_it(visit, workspace):
    page = visit(workspace)
    expect(page.locator(".chip").first).to_be_visible()
    upload(page, "bad.csv", "subject,relation,object\na,r,b\nc,r\n")
    expect(page.get_by_role("alert")).to_contain_text("line 3")
    page.get_by_label("Bad rows").select_option("Skip them")
    page.get_by_role("button", name="Import 1 fact").click()
    page.get_by_role("button", name="Remove bad.csv").click()
    page.get_by_role("button", name="Remove it").click()
    expect(page.locator("#counts")).to_have_text("419 facts")


def test_a_namesake_is_picked(visit, tmp_path):
    (tmp_path / "inns.csv").write_text(
        "id,name,town,rooms\nh1,Harbour Inn,Dorra,12\nh2,Harbour Inn,Tarn,30\n"
    )
    workspace = Workspace(tmp_path / "db")
    workspace.add(tmp_path / "inns.csv")
    page = visit(workspace)
    ask(page, "How many rooms does Harbour Inn have?")
    page.locator(".choice", has_text="Tarn").click()
    expect(page.locator(".only")).to_have_text("30")


def test_units_are_shown_and_headings_are_words(visit, tmp_path):
    (tmp_path / "parts.csv").write_text("part,unit_price,weight_kg\nCog,3,1.5\nRod,4,2\n")
    workspace = Workspace(tmp_path / "db")
    workspace.add(tmp_path / "parts.csv", type="Part")
    page = visit(workspace)
    ask(page, "What is the total weight of the parts?")
    expect(page.locator(".only")).to_have_text("3.5 kg")
    page.get_by_text("Edit the plan").click()
    page.get_by_role("textbox", name="Plan").fill('all(Part) | table(unit_price, weight_kg as "netWeight")')
    page.get_by_role("button", name="Run").click()
    expect(page.locator("#result th")).to_have_text(["unit price", "net weight (kg)"])


def test_a_large_answer_pages_on_a_phone_and_every_page_has_its_paths(visit, workspace):
    page = visit(workspace)
    page.set_viewport_size({"width": 375, "height": 700})
    ask(page, "Who directed Heat?")
    page.get_by_text("Edit the plan").click()
    page.get_by_role("textbox", name="Plan").fill("all(Film) | follow(starring)")
    page.get_by_role("button", name="Run").click()
    expect(page.get_by_text("From the plan you chose")).to_be_visible()
    for _ in range(7):
        page.locator(".answers").get_by_role("button", name="Next").click()
    expected = workspace.query("all(Film) | follow(starring)").answers[56]
    expect(page.locator(".node.reached.chosen")).to_have_text(expected)
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.locator(".rival", has_text="earlier").click()
    expect(page.locator(".only")).to_have_text("Michael Mann")


def test_a_quote_opens_at_its_place_in_the_document(visit, tmp_path):
    (tmp_path / "notes.md").write_text("Café notes 🌾🌾\n\nMill Oru grinds rye.\n", encoding="utf-8")
    workspace = Workspace(tmp_path / "db")
    workspace.add(tmp_path / "notes.md")
    page = visit(workspace)
    ask(page, "What does Mill Oru grind?")
    quote = page.locator(".quote q").first
    quote.click()
    assert page.locator("mark").text_content() == quote.text_content()


def test_a_token_is_asked_for_and_a_read_only_page_offers_no_change(visit, films):
    page = visit(Workspace(films), Access(token="sesame", read_only=True))
    page.get_by_role("textbox", name="Token").fill("sesame")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Data").click()
    page.get_by_role("button", name="directed_by").click()
    expect(page.get_by_role("dialog")).to_contain_text("Michael Mann")
    expect(page.get_by_text("Remove")).to_have_count(0)
    expect(page.locator("#drop")).to_be_hidden()


def test_a_source_with_a_long_name_can_be_removed_on_a_phone(visit, tmp_path):
    workspace = Workspace(tmp_path / "db")
    workspace.add([("Vexa", "supplies", "Depot7")], name="quarterly_supplier_deliveries_export.csv")
    page = visit(workspace)
    page.set_viewport_size({"width": 375, "height": 900})
    page.get_by_role("link", name="Data").click()
    expect(page.get_by_role("button", name="Remove quarterly")).to_be_in_viewport(ratio=1)
