import io
import json
import sqlite3
import zipfile

import pytest
import zstandard
from django.core.files.base import ContentFile
from hypothesis import given
from hypothesis import strategies as st

from common.errors import Refused
from companion.tutor.cards.anki import write_package
from companion.tutor.cards.files import cards_in
from companion.tutor.cards.own import add_card
from companion.tutor.models import Question

pytestmark = pytest.mark.django_db

CARDS = [("Capital of Peru?", "Lima"), ("Größe, in English", "size")]


def read(content, name="Words.csv"):
    return [(one.question, one.answer) for one in cards_in(ContentFile(content, name))]


def newest_package(notes, folder):
    """As Anki 2.1.50 and later write it."""
    with sqlite3.connect(path := folder / "collection") as database:
        database.create_collation("unicase", lambda one, other: 0)
        database.executescript(
            "CREATE TABLE notes (id, flds); CREATE TABLE cards (nid, did); CREATE TABLE decks (id, name COLLATE unicase);"
            "CREATE INDEX names ON decks (name); INSERT INTO decks VALUES (7, 'School' || char(31) || 'Maps')"
        )
        for number, fields in enumerate(notes):
            database.execute("INSERT INTO notes VALUES (?, ?)", [number, "\x1f".join(fields)])
            database.execute("INSERT INTO cards VALUES (?, 7)", [number])
    with zipfile.ZipFile(file := io.BytesIO(), "w") as package:
        package.writestr("collection.anki2", b"Please update.")
        package.writestr("collection.anki21b", zstandard.compress(path.read_bytes()))
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        'Capital of Peru?,Lima\n"Größe, in English",size'.encode(),
        "Capital of Peru?;Lima\r\n;\r\nGröße, in English;size\r\n".encode("cp1252"),
        "My words\n\nCapital of Peru?\tLima\nGröße, in English\tsize\n".encode("utf-16"),
        "Week 3;;\nNo;BACK;Front \n1;Lima;Capital of Peru?\n2;size;Größe, in English\n".encode("utf-8-sig"),
        "#separator:Pipe\n#html:true\n#guid column:1\nx|<b>Capital</b> of Peru?|Lima\ny|Größe, in English|size\n".encode(),
    ],
)
def test_a_table_gives_the_same_cards_however_it_was_saved(content):
    assert read(content) == CARDS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1,Capital of Peru?,Lima\n2,Capital of Chad?,Ndjamena", "Row 1 has more than two columns"),
        (b"Only a line of notes", "holds no cards"),
        (b"", "holds no cards"),
        (b"PK\x03\x04 cut short", "damaged"),
        (bytes(range(32)) * 40, "neither a CSV file nor"),
    ],
)
def test_an_ambiguous_or_damaged_file_is_refused_with_the_cause(content, cause):
    with pytest.raises(Refused, match=cause):
        read(content)


def test_an_anki_deck_imports_once_and_names_what_it_leaves_out(owner, signed_in, tmp_path):
    notes = [
        ("<div>Capital of <i>Peru</i>?</div>", "Lima[sound:lima.mp3]"),
        ("{{c1::Quito::city}} lies in {{c2::Ecuador}}.", ""),
        ('<img src="flag.png">', "Chad"),
    ]
    package, client = newest_package(notes, tmp_path), signed_in(owner)
    for _ in range(2):
        page = client.post("/study/cards/import/", {"file": ContentFile(package, "maps.apkg")}, follow=True).text
    assert "Here already: 3" in page and "Note 3: A card needs both" in page
    assert list(owner.cards.order_by("pk").values_list("text", "key", "deck")) == [
        ("Capital of Peru?", "Lima", "School::Maps"),
        ("_____ lies in Ecuador.", "Quito", "School::Maps"),
        ("Quito lies in _____.", "Ecuador", "School::Maps"),
    ]


@given(st.lists(st.text("ab<>&\"'=é水;,", min_size=1), min_size=2, max_size=2))
def test_what_is_exported_reads_back_the_same(sides):
    card = Question(pk=1, text=sides[0], key=sides[1], deck="Odd signs")
    assert read(write_package([card], ""), "out.apkg") == [tuple(sides)]


def test_the_export_is_a_package_with_a_named_deck(quiz_on, book, owner, signed_in, tmp_path):
    quiz_on()
    response = signed_in(owner).get(f"/study/anki/package/?collection={book.collection_id}")
    zipfile.ZipFile(io.BytesIO(response.getvalue())).extractall(tmp_path)
    database = sqlite3.connect(tmp_path / "collection.anki2")
    decks, deck_id, fields = database.execute("SELECT decks, did, flds FROM col, cards, notes").fetchone()
    assert json.loads(decks)[str(deck_id)]["name"] == "Shelf" and "rivers.md" in fields


def test_the_text_export_still_works_and_reads_back(owner, signed_in):
    add_card(owner, "=1+1", "<two>")
    assert read(signed_in(owner).get("/study/anki/").content, "cards.txt") == [("=1+1", "<two>")]


def test_a_card_is_written_edited_and_studied_by_its_owner_alone(owner, outsider, signed_in, api, teacher):
    client = signed_in(owner)
    assert client.post("/study/cards/new/", {"question": "Capital?", "answer": " "}).status_code == 422
    client.post("/study/cards/new/", {"question": "Capital?", "answer": "Cusco", "deck": "Peru"})
    card = owner.cards.get()
    client.post(f"/study/cards/{card.pk}/", {"question": "<b>Capital</b>?", "answer": "Lima", "deck": "Peru"})
    assert "&lt;b&gt;Capital" in client.post("/study/quizzes/new/", {"deck": "Peru"}, follow=True).text
    assert api(owner).post(f"/cards/{card.pk}/answers", {"text": "lima."}).json()["correct"] and not teacher.requests
    assert owner.reviews.count() == 1 and api(outsider).get(f"/cards/{card.pk}").status_code == 404
    assert api(owner).post("/cards", {"question": "Q", "answer": "x" * 4001}).status_code == 422


def test_an_edited_card_loses_the_hint_at_its_old_answer(owner, signed_in):
    card = add_card(owner, "Capital?", "Cusco")
    owner.cards.update(hint="Think of the Incas.")
    signed_in(owner).post(f"/study/cards/{card.pk}/", {"question": "Capital?", "answer": "Lima", "deck": "Peru"})
    assert owner.cards.values_list("key", "hint").get() == ("Lima", "")
