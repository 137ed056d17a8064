"""Reading inputs and writing exports."""

import csv
import json

import pytest
from goalsort.core.table import Table
from goalsort.stores.categories import read_categories
from goalsort.stores.readers import Layout, read_rows
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from goalsort import InputError

CLEAN = 'id,Message\n007,"Café was late, again"\nNA,"two\nlines"\n'
ROWS = [{"id": "007", "Message": "Café was late, again"}, {"id": "NA", "Message": "two\nlines"}]


def read(tmp_path, name, data, **options):
    (tmp_path / name).write_bytes(data if isinstance(data, bytes) else data.encode())
    return read_rows(tmp_path / name, Layout(**options))


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", CLEAN.encode("utf-8-sig")),
        ("a.csv", CLEAN.encode("utf-16")),
        ("a.csv", CLEAN.replace('"\n', '"\r\n').replace("e\n", "e\r\n")),
        ("a.csv", 'id;Message\n007;Café was late, again\nNA;"two\nlines"'),
        ("a.csv", "\n" + CLEAN),
        ("a.tsv", 'id\tMessage\n007\tCafé was late, again\nNA\t"two\nlines"\n'),
        ("a.jsonl", "\r\n\r\n".join(map(json.dumps, ROWS))),
        ("a.json", json.dumps(ROWS).encode("utf-8-sig")),
    ],
)
def test_files_as_people_save_them_read_the_same(tmp_path, name, data):
    assert read(tmp_path, name, data) == ROWS


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.csv", CLEAN.encode("cp1252"), "--encoding"),
        ("a.csv", "Survey results\n" + CLEAN, "title"),
        ("a.csv", "Survey results,,\na,b,c\n1,2,3\n", "title"),
        ("a.csv", 'text\n"never closed\nnext row\n', "quotation mark"),
        ("a.jsonl", '{"text": "a"}\n{"text": \n', "line 2"),
        ("a.json", '{"text": "a"}', "must hold a list"),
        ("a.pdf", "x", "goalsort reads csv"),
    ],
)
def test_an_ambiguous_file_gets_its_cause_named(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, data)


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
    assert Table.of(two, ["pros", "cons"]).texts == ["the seats were wide enough\nthe food was cold again"]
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
