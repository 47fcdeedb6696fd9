import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.tables import querying
from rag.tables.columns import read_column
from rag.tables.finding import Table, table_in
from rag.tables.querying import Dataset, QueryFailed

BEES = "hive,state,honey\n" + "\n".join(f"Hive {n},{'calm' if n % 3 else 'angry'},{n} kg" for n in range(1, 301))


def dataset(*lines):
    header, *rows = (line.split(";") for line in lines)
    return Dataset(Table(header, rows, None, has_warning=False))


@pytest.fixture
def writes(model):
    def script(*queries, sentence=""):
        waiting = list(queries)

        def answer(request):
            if "sentence" in request.schema["properties"]:
                return json.dumps({"sentence": sentence})
            query = waiting.pop(0) if len(waiting) > 1 else waiting[0]
            return json.dumps({"needs": "count" if query else "nothing", "query": query})

        model.structured = answer

    return script


def test_a_count_covers_the_whole_table_and_shows_its_query(shelve, ask, writes):
    shelve({"bees.csv": BEES})
    writes("SELECT nothing", query := "SELECT COUNT(*) AS n FROM t WHERE state = 'ANGRY'", sentence="100 are angry.")
    reply = ask("How many hives are angry?", sources_only=True)
    assert reply.message.content.startswith("100 are angry.\n\n| n |\n|---|\n| 100 |")
    assert query in reply.message.content and "all 300 rows" in reply.message.content
    assert reply.citations.get().quote == "hive | state | honey"


def test_a_sentence_with_another_number_is_dropped_and_a_named_row_is_cited(shelve, ask, writes):
    shelve({"bees.csv": BEES})
    writes("SELECT hive, honey FROM t ORDER BY honey DESC LIMIT 1", sentence="Hive 300 gave 99 kg.")
    reply = ask("Which hive gave the most honey?")
    assert "99" not in reply.message.content and "| Hive 300 | 300 |" in reply.message.content
    assert reply.citations.get().quote == "Hive 300 | angry | 300 kg"


@pytest.mark.parametrize(("query", "warns"), [("", False), ("SELECT SUM(state) FROM t", True)])
def test_without_a_working_query_the_model_answers_as_usual(shelve, ask, writes, model, query, warns):
    shelve({"bees.csv": BEES})
    writes(query)
    model.reply = "It is calm."
    content = ask("What is the state of hive 7?").message.content
    assert content.startswith("It is calm.") and ("could not compute" in content) == warns


def test_parts_on_following_pages_are_one_table(shelve):
    document = shelve({"a.csv": "name,age\nAda,3\nBo,4"})["a.csv"]
    document.pages.create(position=1, number=2, text="name | age\nCy | 5\n| 6")
    assert len(table_in(document.passages.get()).rows) == 2
    type(document).objects.update(media_type="application/pdf")
    document.refresh_from_db()
    assert table_in(document.passages.get()).rows[2:] == [["Cy", "5"], ["", "6"]]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM t",
        "SELECT 42",
        "SELECT a FROM t; DROP TABLE t",
        "ATTACH '{path}' AS other",
        "VACUUM INTO '{path}'",
        "PRAGMA temp_store = FILE",
        "SELECT load_extension('{path}') FROM t",
        "SELECT zeroblob(900000000) FROM t",
        "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n) SELECT count(*) FROM n, t",
    ],
)
def test_a_query_can_only_read_its_table(query, tmp_path):
    with pytest.raises(QueryFailed):
        dataset("a;b", "1;x", "2;y").run(query.format(path=tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_a_query_is_stopped_in_time(monkeypatch):
    monkeypatch.setattr(querying, "SECONDS", 0.5)
    with pytest.raises(QueryFailed, match="seconds"):
        dataset("a", *map(str, range(1000))).run("SELECT count(*) FROM t a, t b, t c, t d")


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,50 €", "7,5 €", ""], [1234.5, 7.5, None]),
        (["$1,234.50", "($20)", "-$3"], [1234.5, -20, -3]),
        (["CHF 1'200", "CHF 5"], [1200, 5]),
        (["31/01/2024", "02/03/2024"], ["2024-01-31", "2024-03-02"]),
        (["Room 12", "Room 13"], ["Room 12", "Room 13"]),
        (["007", "012"], ["007", "012"]),
    ],
)
def test_cells_are_read_as_people_write_them(cells, values):
    assert read_column("x", cells).values == values


@pytest.mark.parametrize(
    ("cells", "cause"), [(["3 kg", "500 g"], "mixes units"), (["01/02/2024", "03/04/2024"], "day or the month")]
)
def test_an_ambiguous_column_names_the_cause_but_can_be_shown(cells, cause):
    table = dataset("n;x", *(f"a;{cell}" for cell in cells))
    assert table.run("SELECT n, x FROM t").count == 2
    for query in ("SELECT MAX(x) FROM t", "SELECT n FROM t ORDER BY x", "SELECT n FROM t WHERE x > '2'"):
        with pytest.raises(QueryFailed, match=cause):
            table.run(query)


def test_a_total_row_and_cells_without_a_number_are_left_out_aloud():
    result = dataset("Item;Order", "a;1", "b;2", "c;4", "d;8", "e;n/a", "All;15").run("SELECT SUM(col2_order) FROM t")
    assert result.rows == [[15]]
    assert "total of the others" in result.caveats[0] and "n/a" in result.caveats[1]


@given(st.lists(st.integers(-(10**9), 10**9), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_amounts_keep_their_value_in_any_style(cents, marks):
    cells = [f"{one / 100:,.2f}".translate(str.maketrans(",.", marks)) for one in cents]
    assert read_column("x", cells).values == [one / 100 for one in cents]


def test_a_result_that_is_cut_short_says_so(shelve, ask, writes):
    shelve({"bees.csv": BEES})
    writes("SELECT hive FROM t WHERE state = 'angry'")
    content = ask("Which hives are angry?").message.content
    assert f"the first {content.count('| Hive ')} of 100 rows" in content


def test_an_empty_cell_is_no_zero_in_an_average():
    assert dataset("name;mark", "a;2", "b;", "c;4").run("SELECT AVG(mark) FROM t").rows == [[3]]
