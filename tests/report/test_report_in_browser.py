"""The page in a real Chromium. All the tests share one window."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from reviewing import FAULTY_VERDICTS, MARKUP, MILL, ROWS, SAVED_VERDICTS, Scripted, augmented, many, row

from tta_edit.api.files import write_report
from tta_edit.filtering.filter import filter_file

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
WIDE, NARROW = {"width": 1100, "height": 800}, {"width": 375, "height": 500}
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def window():
    """Not for the session: Playwright holds this thread's event loop for as long as it runs."""
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        stop = pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip
        stop(f"the report's browser tests need one of {', '.join(BROWSERS)} on PATH")
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        yield browser.new_page(viewport=WIDE)
        browser.close()


@pytest.fixture
def page(window):
    """Any error in the script, and any request beyond the file itself, fails the test."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: request.is_navigation_request() or faults.append(request.url),
    }
    for event, listener in listeners.items():
        window.on(event, listener)
    window.set_viewport_size(WIDE)
    yield window
    for event, listener in listeners.items():
        window.remove_listener(event, listener)
    assert not faults


def gullible(question, context):
    return re.findall(r"18\d\d", context)[-1]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """Three questions on one paragraph, and then 120 paragraphs of one, which fill more than a chunk."""
    path = augmented(tmp_path_factory.mktemp("data"), ROWS + many(120))
    write_report(path, path.with_name("page.html"), gullible, max_questions=12, sample=5)
    return path


@pytest.fixture
def address(data, tmp_path):
    """A page of the test's own, so with marks of its own."""
    return shutil.copy(data.with_name("page.html"), tmp_path / "page.html").as_uri()


def settle(page):
    page.wait_for_selector("#cards[aria-busy=false]", state="attached")


def visit(page, address):
    page.goto("about:blank")
    page.goto(address)
    settle(page)


def marks(page):
    return page.locator("#marked")


def current(page):
    return page.locator("article[aria-current] .id")


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def test_marks_survive_a_reload_and_their_download_filters_the_data(page, address, data, tmp_path):
    visit(page, f"{address}#paragraphs?show=all")
    press(page, "gbjbkkkkuj")  # The first mark is taken off again.
    expect(current(page)).to_have_text("what-tta1")
    page.locator("article").nth(2).get_by_role("button", name="good").click()
    page.reload()
    expect(marks(page)).to_have_text("1 good · 2 bad")
    expect(page.locator(".question").nth(1)).to_have_attribute("data-mark", "bad")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(saved := tmp_path / download.value.suggested_filename)
    lines = [json.loads(line) for line in saved.read_text("utf-8").splitlines()]
    assert {x["id"]: x["verdict"] for x in lines} == {"what-tta1": "bad", "q0-tta1": "bad", "q1-tta1": "good"}
    assert filter_file(data, saved, tmp_path / "kept.jsonl").dropped == 2
    page.select_option("[name=mark]", "bad")
    expect(page.locator(".id")).to_have_text(["what-tta1", "q0-tta1"])

    visit(page, shutil.copy(data.with_name("page.html"), tmp_path / "other.html").as_uri())
    expect(marks(page)).to_have_text("0 good · 0 bad")
    page.set_input_files("#file", saved)
    expect(marks(page)).to_have_text("1 good · 2 bad")


def test_other_text_under_the_same_ids_and_name_has_no_marks(page, tmp_path):
    def review(added):
        folder = tmp_path / str(len(list(tmp_path.iterdir())))
        folder.mkdir()
        write_report(augmented(folder, mutator=Scripted(added)), tmp_path / "page.html", overwrite=True)
        visit(page, (tmp_path / "page.html").as_uri())

    review(" Ships sail.")
    press(page, "b")
    expect(marks(page)).to_have_text("0 good · 1 bad")
    review(" Ships sink.")
    expect(marks(page)).to_have_text("0 good · 0 bad")
    review(" Ships sail.")
    expect(marks(page)).to_have_text("0 good · 1 bad")


def test_keys_cross_pages_and_mark_nothing_unseen(page, address):
    visit(page, f"{address}#paragraphs?show=all&page=2")
    press(page, "kgg")
    expect(current(page)).to_have_text("q10-tta1")
    page.locator("article").last.scroll_into_view_if_needed()
    press(page, "b")
    expect(current(page)).not_to_have_text("q10-tta1")
    press(page, ["Control+b", "/", "b", "g"])
    expect(page.locator("[name=find]")).to_have_value("bg")
    expect(marks(page)).to_have_text("2 good · 0 bad")


def test_search_says_its_reach_takes_words_in_any_order_and_loses_no_click(page, address):
    visit(page, address)
    find, status = page.locator("[name=find]"), page.locator("#status")
    find.press_sequentially("ÉNDS 117")
    expect(status).to_have_text("0 questions on 0 paragraphs, in the sample of 5 only.")
    page.click("#widen")
    expect(page.locator(".id")).to_have_text(["q117-tta1"])
    expect(status).to_have_text("1 question on 1 paragraph.")
    find.press("End")
    find.press("Backspace")
    expect(status).to_contain_text("11 questions")
    find.fill("bridge what")
    find.fill("bridge wh")
    settle(page)
    page.locator(".question").nth(2).click(delay=200)
    expect(current(page)).to_have_text("who-tta1")


def test_filters_live_in_the_address_and_can_be_cleared(page, address):
    visit(page, f"{address}#paragraphs?show=gone&page=x")
    page.select_option("[name=show]", "all")
    page.select_option("[name=kind]", "distractor: sentence")
    page.fill("[name=find]", "item ?")
    settle(page)
    page.click("#next")
    expect(current(page)).to_have_text("q10-tta1")
    page.click("nav >> text=Edits")
    page.reload()
    expect(page.locator("#by-kind")).to_be_visible()
    settle(page)
    page.click("nav >> text=Paragraphs")
    expect(current(page)).to_have_text("q10-tta1")
    expect(page.locator("[name=find]")).to_have_value("item ?")
    page.click("#clear")
    expect(page.locator("#status")).to_contain_text("5 questions")
    assert page.url == f"{address}#paragraphs"


def test_links_lead_to_what_fooled_a_reader_and_to_a_removed_edit_in_its_place(page, address):
    visit(page, f"{address}#readers")
    link = page.locator(".weakness a")
    expect(link).to_be_in_viewport()
    count = re.search(r"\d+ questions", link.inner_text())[0]
    link.click()
    expect(page.locator("#status")).to_have_text(re.compile(f"^{count} .* among the 12 that readers"))
    expect(page.locator("article .right").first).to_have_text("1851 F1 100")
    expect(page.locator("article .wrong").first).to_contain_text("1874 F1 0")
    page.go_back()
    page.click("#loss-answerable tr:has(.form) a")
    expect(page.locator("[name=show]")).to_have_value("fooled-1:distractor:sentence")
    page.click("nav >> text=Label guard")
    page.click("#by-reason tr:has-text('changes the answer') a")
    expect(page.locator(".edited .spared + .removed")).to_have_text("large")
    expect(page.locator(".edited .spared")).to_have_text("big")


def test_in_a_narrow_window_the_question_stays_in_view_and_text_stays_text(page, tmp_path):
    context = f"{MILL} {MARKUP}{' It rained all day.' * 80}"
    rows = [row(f"{MARKUP}\ud83d", f"When did the mill open? {MARKUP}", "1851", context)]
    path = augmented(tmp_path, rows, "<img src=x>.jsonl", Scripted(" <b>Ships</b> sail 😀."))
    write_report(path, tmp_path / "page.html", lambda question, context: MARKUP)
    page.set_viewport_size(NARROW)
    visit(page, (tmp_path / "page.html").as_uri())
    added = page.locator(".edited [data-kind=distractor]")
    added.scroll_into_view_if_needed()
    expect(page.locator("article header")).to_be_in_viewport(ratio=1)
    assert page.locator("html").evaluate("node => node.scrollWidth <= node.clientWidth")
    assert added.text_content() == " <b>Ships</b> sail 😀."
    assert page.locator(".edited .answer").text_content() == "1851"
    for part in (".edited", "article header", "article td >> nth=0"):
        assert MARKUP in page.locator(part).text_content()
    assert page.locator("img").count() == 0 and page.title() != "ran"
    press(page, "b")
    with page.expect_download() as download:
        page.click("#download")
    assert filter_file(path, download.value.path(), tmp_path / "kept.jsonl").dropped == 1


def test_search_opens_the_question_that_has_the_words_whatever_the_punctuation(page, tmp_path):
    rows = [
        row("first", "When did the mill open?", "1851", f"Who owned the ship? It's U.S. law. {MILL}"),
        *ROWS,
    ]
    write_report(augmented(tmp_path, rows), tmp_path / "page.html")
    visit(page, (tmp_path / "page.html").as_uri())
    for query, found, questions in [
        ("“Who owned the ship”", "who-tta1", 2),
        ("what, fell!", "what-tta1", 1),
        ("big-bridge", "first-tta1", 4),
        ("owned ship", "who-tta1", 2),
        ("it’s US law", "first-tta1", 1),
    ]:
        page.fill("[name=find]", query)
        expect(current(page)).to_have_text(found)
        expect(page.locator(".id").first).to_have_text(found)
        expect(page.locator("#status")).to_contain_text(f"{questions} question")
    page.fill("[name=find]", "mill+ (^$|")
    expect(page.locator("#status")).to_contain_text("0 questions")


def load(page, name, content):
    page.locator("#notice").evaluate("node => node.replaceChildren()")
    page.set_input_files("#file", {"name": name, "mimeType": "text/plain", "buffer": content})
    expect(page.locator("#notice")).not_to_be_empty()
    return page.locator("#notice").text_content()


def test_loading_marks_takes_what_filter_takes_counts_the_changes_and_refreshes_the_list(page, address):
    visit(page, f"{address}#paragraphs?show=all&mark=bad")
    for name, content in SAVED_VERDICTS:
        assert load(page, name, content).startswith("Loaded")
        expect(page.locator("#status")).to_have_text("1 question on 1 paragraph.")
        expect(current(page)).to_have_text("when-tta1")
        notice = load(page, "a.csv", b"id,verdict,digest\nwhen-tta1,good\nq0-tta1,\nq1-tta1,bad,0f\nx,bad")
        assert notice == "Loaded 2 marks, which changed 1. Left out 2, which no copy here matches."
        expect(page.locator("article")).to_have_count(0)
    for name, content, message in FAULTY_VERDICTS:
        assert load(page, name, content).startswith(f"No marks were loaded from {name}: "), message
    expect(marks(page)).to_have_text("1 good · 0 bad")


def test_a_review_of_unmarked_copies_resumes_at_the_first_and_says_when_it_is_done(page, tmp_path):
    write_report(augmented(tmp_path, many(23)), tmp_path / "page.html")
    visit(page, (tmp_path / "page.html").as_uri() + "#paragraphs?mark=none")
    press(page, "g" * 11)
    expect(current(page)).to_have_text("q11-tta1")
    page.reload()
    expect(page.locator("#left")).to_have_text("12 to go")
    expect(current(page)).to_have_text("q11-tta1")
    press(page, "j" + "g" * 11)  # The one that is passed over comes again at the end.
    expect(page.locator("#left")).to_have_text("1 to go")
    expect(current(page)).to_have_text("q11-tta1")
    press(page, "b")
    expect(page.locator("#left")).to_contain_text("Done")
    page.reload()
    expect(page.locator("#left")).to_contain_text("Done")
    expect(marks(page)).to_have_text("22 good · 1 bad")


def test_a_move_shows_where_its_words_came_from(page, address):
    visit(page, f"{address}#paragraphs?show=all")
    text = page.locator(".edited").first
    expect(text.locator(".moved")).to_have_text("Farmers bought flour there.")
    expect(text).to_contain_text("in 1851.← Farmers bought flour there. The")


def test_on_a_phone_each_table_s_main_column_and_links_are_in_view(page, data, tmp_path):
    write_report(data, tmp_path / "page.html", [gullible, lambda question, context: "1851"], max_questions=12)
    page.set_viewport_size(NARROW)
    for tab, cells in {
        "edits": "#by-kind td:nth-child(2), #by-place td:last-child, .chip",
        "guard": "#by-reason td:nth-last-child(2), #by-reason a",
        "readers": "#loss-answerable td:nth-child(5), #loss-answerable a, #disagreement .heat",
    }.items():
        visit(page, f"{(tmp_path / 'page.html').as_uri()}#{tab}")
        for selector in cells.split(", "):
            boxes = [cell.bounding_box() for cell in page.locator(selector).all()]
            assert boxes and all(x and x["x"] + x["width"] <= NARROW["width"] for x in boxes), selector
