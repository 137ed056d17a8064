"""report.html in headless Chromium, the Excel export and the notebook table."""

import os
import shutil

import openpyxl
import pytest
from goalsort.stores import report
from playwright.sync_api import sync_playwright
from world import messages

import goalsort

HOSTILE = '<img src=x onerror="window.ran=1"></script><script>window.ran=1</script>{{7*7}}\x1b[2J'
LONG = "🙂 We had tea in the sunny garden. " * 80 + "Then came the billing fee, charged twice."
TEXTS = [*messages(200, (0.4, 0.3, 0.2)), f"=1+1 delay {HOSTILE}", LONG, ""]
COLUMN = f"=shop {HOSTILE}"
ROWS = [{"text": text, COLUMN: ["Café", HOSTILE][number % 2], "code": "007"} for number, text in enumerate(TEXTS)]


@pytest.fixture(scope="module")
def browser():
    found = os.environ.get("CHROMIUM") or next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if not found:
        pytest.skip("needs Chromium on the PATH, or its path in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def run(local, tmp_path):
    result = local.run(ROWS, goal=f"Why unhappy? {HOSTILE}", by=COLUMN, out=tmp_path / "run")
    result.edit("rename", "damage", name=f"=damage {HOSTILE}")
    result.edit("split", "delay", into=["waiting", "slot"])
    return result


@pytest.fixture
def visit(browser):
    page, trouble = browser.new_page(), []
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or trouble.append(request.url))
    page.on("pageerror", trouble.append)
    page.on("console", lambda message: trouble.append(message.text))
    yield lambda result: page.goto((result.path / "report.html").as_uri()) and page
    assert page.evaluate("window.ran") is None
    assert trouble == []
    page.close()


def test_every_number_opens_as_many_rows_as_it_says(run, visit):
    page = visit(run)
    assert HOSTILE.removesuffix("\x1b[2J") in page.inner_text("h1")
    assert "202 texts were sorted into 3 categories. 10% fit none" in page.inner_text(".lead")
    shown = page.evaluate("""() => [...document.querySelectorAll("a[data-count]")].map(link => {
        link.click();
        while (!document.getElementById("more").hidden) document.getElementById("more").click();
        const rows = document.querySelectorAll("#list li").length;
        document.getElementById("close").click();
        return [Number(link.dataset.count), rows];
    })""")
    assert len(shown) > 20
    assert all(said == rows for said, rows in shown)
    assert page.locator("img").count() == 0


def test_the_keyboard_reaches_the_rows_and_their_evidence(run, visit):
    page = visit(run)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.keyboard.type("TEA twice")
    assert page.inner_text("#found") == "1 found in 202 rows"
    assert page.inner_text("#list mark").endswith("charged twice.")
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    page.focus(".branch > summary")
    page.keyboard.press("Enter")
    assert not page.is_visible(".branch h3 >> nth=0")


def test_it_fits_a_phone(run, visit):
    page = visit(run)
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_large_run_embeds_a_sample_and_says_so(local, tmp_path, visit, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 100)
    page = visit(local.run(messages(1500), out=tmp_path))
    assert "counts are of all 1,500" in page.inner_text(".sampled")
    page.click(".count a >> nth=0")
    assert "a sample of" in page.inner_text("#found")
    assert "spot checks" in page.inner_text("header")


def test_after_apply_it_shows_what_changed(run, visit, tmp_path):
    page = visit(run.apply(messages(300, (0.1, 0.3, 0.5), seed=1), out=tmp_path / "next"))
    assert page.locator(".changes li").all_inner_texts()[:2] == [
        "grew billing from 20% to 50%",
        "shrank delay from 40% to 10%",
    ]


def test_close_ranks_and_rare_counts_are_marked(local):
    summary = local.run(messages(3000, (0.45, 0.449, 0.003)), categories=["delay", "damage", "billing"], k=3).summary
    assert [(one.tied_with_next, one.too_rare_to_estimate) for one in summary.categories] == [
        (True, False),
        (False, False),
        (False, True),
    ]


def test_by_counts_each_group_and_may_change_on_a_finished_run(local, run):
    assert [(group.value, group.rows) for group in run.summary.by.groups] == [(HOSTILE, 101), ("Café", 101)]
    assert sum(group.counts["c3"] for group in run.summary.by.groups) == run.taxonomy.find("c3").count
    again = local.run(ROWS, goal=run.summary.settings.goal, by="CODE", out=run.path)
    assert [(group.value, group.rows) for group in again.summary.by.groups] == [("007", 202)]
    with pytest.raises(goalsort.InputError, match="no column 'nope'"):
        local.run(ROWS, by="nope")


def test_the_workbook_has_a_line_for_each_label_and_no_formula(run, tmp_path):
    run.to_excel(tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "f"]
    header, *lines = book["Labels"].values
    for one in run.summary.categories:
        assert sum(line[header.index("category_id")] == one.id for line in lines) == one.count
    assert [*book["Rows"].values][1][1:3] == ("Café", "007")
    with pytest.raises(goalsort.InputError, match="exists"):
        run.to_excel(tmp_path / "out.xlsx")


def test_a_notebook_gets_an_escaped_table(run):
    assert "&lt;img" in run._repr_html_()
    assert "<img" not in run._repr_html_()
