"""Reading inputs and writing exports."""

import csv
import io
import json

import openpyxl
import pandas as pd
import polars as pl
import pytest
from goalsort.core.table import Table
from goalsort.stores.categories import read_categories
from goalsort.stores.readers import Layout, each_row, read_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from world import messages, right_answers

import goalsort
from goalsort import InputError

CLEAN = 'id,Message\n007,"Café was late, again"\nNA,"two\nlines"\n'
ROWS = [{"id": "007", "Message": "Café was late, again"}, {"id": "NA", "Message": "two\nlines"}]


def laid_out(source, **layout):
    return list(each_row(source, Layout(**layout)))


def read(tmp_path, name, data, **options):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return laid_out(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("utf-16")),
        ("a.csv", CLEAN.replace('"\n', '"\r\n').replace("e\n", "e\r\n")),
        ("a.csv", 'id;Message\n007;Café was late, again\nNA;"two\nlines"'),
        ("a.csv", "\n" + CLEAN),
        ("a.csv", ",\n" + CLEAN),
        ("a.csv", "sep=,\r\n" + CLEAN),
        ("a.json", json.dumps({"total": 2, "data": ROWS})),
        ("a.tsv", 'id\tMessage\n007\tCafé was late, again\nNA\t"two\nlines"\n'),
        ("a.jsonl", "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS).encode("utf-8-sig")),
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, name, data):
    assert read(tmp_path, name, data) == ROWS


@pytest.mark.parametrize("saved", ["utf-16-le", "utf-16-be", "utf-16"])
def test_a_named_encoding_needs_no_byte_order_mark(tmp_path, saved):
    assert read(tmp_path, "a.csv", CLEAN.encode(saved), encoding="UTF16") == ROWS


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "--encoding"),
        ("a.csv", "Survey results\n" + CLEAN, "title"),
        ("a.csv", "Survey results,,\na,b,c\n1,2,3\n", "title"),
        ("a.csv", 'text\n"never closed\nnext row\n', "quotation mark"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.json", '{"text": "a"}', "must hold a list"),
        ("a.csv", "1,My bag was lost\n2,Rude driver\n", "--header-row 0"),
        ("a.xlsx", "x", "not an Excel workbook"),
        ("a.parquet", "x", "not a Parquet file"),
        ("a.txt", "id\ttext\n1\tlate\n", "--format tsv"),
        ("a.csv", "My parcel came three days late and nobody told me.\nRude driver\n", "--header-row 0"),
        ("a.json", "[" * 500 + "]" * 500, "nested"),
        ("a.pdf", "x", "goalsort reads csv"),
    ],
)
def test_an_ambiguous_file_gets_its_cause_named(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, data)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    book.save(path)
    return book


def test_excel_parquet_and_frames_read_the_same(tmp_path):
    lines = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
    book = workbook(tmp_path / "a.xlsx", Data=lines, Blank=[])
    book["Data"]["A2"], book["Data"]["A2"].number_format = 7, "000"
    book.save(tmp_path / "a.xlsx")
    pd.DataFrame(ROWS).to_parquet(tmp_path / "a.parquet")
    for source in (tmp_path / "a.xlsx", tmp_path / "a.parquet", pd.DataFrame(ROWS), pl.DataFrame(ROWS)):
        assert read_rows(source) == ROWS
    workbook(tmp_path / "b.xlsx", Notes=[["x"]], Data=[["Survey"], [], *lines])
    with pytest.raises(InputError, match="--sheet: 'Notes', 'Data'"):
        read_rows(tmp_path / "b.xlsx")
    with pytest.raises(InputError, match="--header-row 3"):
        laid_out(tmp_path / "b.xlsx", sheet="data")
    assert laid_out(tmp_path / "b.xlsx", sheet="data", header_row=3) == ROWS


def test_the_flag_that_a_message_names_settles_the_file(tmp_path):
    table = "id;Message\n1;late\n2;lost\n3;rude\n"
    with pytest.raises(InputError, match="--header-row 3"):
        read(tmp_path, "a.csv", "Survey results\n\n" + table)
    assert read(tmp_path, "a.csv", "Survey results\n\n" + table, header_row=3) == read(tmp_path, "b.csv", table)
    assert read(tmp_path, "a.csv", "late\nlost\n", header_row=0) == [{"column 1": "late"}, {"column 1": "lost"}]
    assert read(tmp_path, "a.txt", table.replace(";", "\t"), format="tsv") == read(tmp_path, "b.csv", table)


def test_a_folder_gives_a_row_a_file_and_leaves_no_document_out(tmp_path):
    (tmp_path / "sub").mkdir()
    for name, data in {
        "b.txt": "one\r\ntwo".encode("utf-16"),
        "sub/a.MD": "é".encode(),
        ".x.txt": b"",
        "c.png": b"",
    }.items():
        (tmp_path / name).write_bytes(data)
    assert read_rows(tmp_path) == [{"file": "b.txt", "text": "one\ntwo"}, {"file": "sub/a.MD", "text": "é"}]
    (tmp_path / "d.docx").touch()
    with pytest.raises(InputError, match=r"d\.docx"):
        read_rows(tmp_path)


def test_standard_input_is_lines_unless_it_may_be_a_table(monkeypatch):
    def piped(text, **layout):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        return laid_out("-", **layout)

    assert piped("late\nlost, again\n") == [{"text": "late"}, {"text": "lost, again"}]
    assert piped(CLEAN, format="csv") == ROWS
    with pytest.raises(InputError, match="--format jsonl"):
        piped("\n".join(map(json.dumps, ROWS)))


def test_a_comma_in_a_heading_and_a_lone_quote_garble_nothing(tmp_path):
    assert read(tmp_path, "a.csv", "id;Why, if so?\n1;lost, late, wet\n2;rude\n") == [
        {"id": "1", "Why, if so?": "lost, late, wet"},
        {"id": "2", "Why, if so?": "rude"},
    ]
    texts = ['"Never again', '"Great" service', 'it was 15"']
    data = "id\ttext\n" + "".join(f"{number}\t{text}\n" for number, text in enumerate(texts))
    assert [row["text"] for row in read(tmp_path, "a.tsv", data)] == texts


def test_dates_and_product_names_are_not_taken_for_the_texts():
    dated = [{"created_at": "Mon Jan 15 10:00 2024", "review": "荷物が遅れて箱が壊れていました"}]
    assert Table.of(dated).text_columns == ["review"]
    with pytest.raises(InputError, match="--text"):
        Table.of([{"product": "Acme steel water bottle large", "comment": "leaks"}])


def test_a_named_encoding_settles_it(tmp_path):
    assert read(tmp_path, "a.csv", CLEAN.encode("cp1252"), encoding="cp1252") == ROWS


def test_no_row_or_column_is_dropped(tmp_path):
    assert read(tmp_path, "a.csv", "a,a\n1,2\n\n3\n") == [
        {"a": "1", "a_2": "2"},
        {"a": "", "a_2": ""},
        {"a": "3", "a_2": ""},
    ]


def test_the_text_column_is_found_or_asked_for():
    assert Table.of(ROWS).text_columns == Table.of(ROWS, ["message"]).text_columns == ["Message"]
    two = [{"pros": "the seats were wide enough", "cons": "the food was cold again"}]
    assert list(Table.of(two, ["pros", "cons"]).texts()) == ["the seats were wide enough\nthe food was cold again"]
    with pytest.raises(InputError, match="'pros', 'cons'"):
        Table.of(two)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("c.txt", "no\r\n\r\n007\r\n"),
        ("c.yaml", "- no\n- 007\n"),
        ("c.yaml", "format: 1\ncategories:\n- {id: c1, name: no, count: 3, children: []}\n- name: 007\n"),
        ("c.csv", "Name\nno\n007\n"),
    ],
)
def test_categories_are_read_as_typed(tmp_path, name, data):
    (tmp_path / name).write_text(data)
    assert [category.name for category in read_categories(tmp_path / name)] == ["no", "007"]


def test_no_cell_runs_as_a_formula_and_no_column_is_overwritten(local, tmp_path):
    local.run([{"text": "=cmd|'delay'!A1", "status": "-5", "@x": "+1+1"}], out=tmp_path)
    with (tmp_path / "labels.csv").open(encoding="utf-8-sig", newline="") as file:
        header, line = csv.reader(file)
    assert header[:4] == ["text", "status", "'@x", "goalsort_category"]
    assert line[:4] == ["'=cmd|'delay'!A1", "-5", "'+1+1", "delay"]


@settings(max_examples=10, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.text(st.characters() | st.sampled_from("\ud83d\u2028\x00\r")) | st.none() | st.integers(), max_size=6)
)
def test_labels_jsonl_gives_every_input_back_exactly(local, tmp_path_factory, cells):
    out, cells = tmp_path_factory.mktemp("run"), [*cells, "delay"]
    local.run(cells, out=out)
    lines = (out / "labels.jsonl").read_text(encoding="utf-8").splitlines()
    assert [json.loads(line)["input"]["text"] for line in lines] == cells


@pytest.mark.parametrize("data", ["T-0,Came two days late\nT-1,Rude driver\n", "Came late,4\nRude driver,2\nCold,1\n"])
def test_a_first_row_like_the_others_is_not_taken_for_a_header(tmp_path, data):
    with pytest.raises(InputError, match="--header-row 0"):
        read(tmp_path, "a.csv", data)


def test_one_column_may_hold_unquoted_commas(tmp_path):
    rows = read(tmp_path, "a.csv", 'Kommentar\r\nZu spät\r\nKaputt, und nass\r\n"Gut; danke"\r\n')
    assert [row["Kommentar"] for row in rows] == ["Zu spät", "Kaputt, und nass", "Gut; danke"]


def test_an_objects_only_list_may_hold_strings(tmp_path):
    assert read(tmp_path, "a.json", '{"texts": ["a", "b"]}') == [{"text": "a"}, {"text": "b"}]


def test_a_sheets_margins_are_not_its_table(tmp_path):
    book = openpyxl.Workbook()
    for cell, value in {
        "B2": "Survey",
        "B4": "id",
        "C4": "text",
        "B5": "a",
        "C5": "late",
        "B7": "b",
        "C7": "x",
    }.items():
        book.active[cell] = value
    book.active["C2"].number_format = book.active["C900"].number_format = "0.0"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="--header-row 4"):
        read_rows(tmp_path / "a.xlsx")
    assert [row["text"] for row in laid_out(tmp_path / "a.xlsx", header_row=4)] == ["late", "", "x"]


@pytest.mark.parametrize("other", ["Acme Deluxe Oat Milk Carton", "Mon, 4 Jan 2027 10:00"])
def test_a_column_of_names_or_dates_is_not_taken_for_the_texts(other):
    with pytest.raises(InputError, match="--text"):
        Table.of([{"a": other, "why": "came too late"}])


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("c.yaml", "- name: 🌱\n  predicate: null\n"),
        ("c.json", json.dumps([{"name": "🌱", "predicate": None}], indent="\t")),
        ("c.csv", "name,predicate\n🌱, \n"),
    ],
)
def test_a_category_file_may_leave_a_predicate_empty(tmp_path, name, data):
    (tmp_path / name).write_text(data, encoding="utf-8")
    assert [(one.name, one.predicate) for one in read_categories(tmp_path / name)] == [("🌱", "")]


def test_a_merged_category_cannot_be_a_starting_one():
    with pytest.raises(InputError, match="merged"):
        read_categories([{"name": "both", "predicate": "A. Or: B.", "any_of": ["A.", "B."]}])


def test_labels_can_be_assigned_to_the_frame_they_came_from(local):
    frame = pd.DataFrame({"text": messages(60), "id": pd.array([2**60 + 1, None] * 30)}).sample(frac=1, random_state=0)
    result = local.run(frame)
    for labelled in (result.to_pandas(), result.apply(frame).to_pandas()):
        assert list(frame.assign(category=labelled["category"])["category"]) == right_answers(frame["text"])
        assert labelled["id"][0] == 2**60 + 1


def test_a_usual_name_does_not_beat_a_wordier_column():
    short, long = "thanks we will look into it", "word " * 60
    with pytest.raises(InputError, match="--text"):
        Table.of([{"description": long, "response": short}])
    assert Table.of([{"subject": short, "body": long}]).text_columns == ["body"]


@pytest.mark.parametrize("twin", ["late fee", "Late  fee"])
def test_names_that_differ_only_in_case_or_spacing_are_refused(twin):
    with pytest.raises(InputError, match="Two categories have the name"):
        read_categories(["Late fee", twin])


@pytest.mark.parametrize(("text", "by", "columns"), [(0, 1, ["0"]), (1, 0, ["1"]), ([0, 1], 0, ["0", "1"])])
def test_a_frames_columns_may_be_numbers(local, text, by, columns):
    summary = local.run(pd.DataFrame([["delay", one] for one in messages(20)]), text=text, by=by).summary
    assert (summary.text_columns, summary.by.column) == (columns, str(by))


def test_the_judge_reads_cells_as_a_run_does(local):
    chances = goalsort.judge(pd.Series(["delay", None, float("nan"), pd.NA, 7]), ["A delay."])
    assert [one > 0.5 for (one,) in chances] == [True, False, False, False, False]
    assert [text for text, _ in local.pairs] == ["delay", "", "", "", "7"]
    with pytest.raises(InputError, match="A predicate is one sentence"):
        goalsort.judge(["delay"], [None])
