import io
import json

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from common.errors import Refused
from rag.evaluation.questions import read_questions
from rag.models import Collection, Passage


def test_it_compares_every_setting_and_leaves_the_library_as_it_was(shelve, admin, tmp_path):
    shelve({"mill.md": "The mill was built in 1822.", "bridge.md": "The bridge has nine arches."})
    before = list(Passage.objects.values_list("pk", flat=True))
    (path := tmp_path / "q.csv").write_text(
        "question;answer;document\nWhen was the mill built?;1822;mill.md\nWho wrote Emma?;;\n"
    )
    call_command("eval", path, "--compare", "--quotes-only", "--json", stdout=(output := io.StringIO()))
    trials = json.loads(output.getvalue())
    assert len({(trial["chunker"], trial["method"]) for trial in trials}) == 12 and "1822" in json.dumps(trials[0])
    assert list(Passage.objects.values_list("pk", flat=True)) == before and Collection.objects.count() == 1


def test_a_misspelt_document_is_named_with_its_line(shelve, admin, tmp_path):
    shelve({"mill.md": "The mill was built in 1822."})
    (path := tmp_path / "q.jsonl").write_text('{"question": "When?", "answer": "1822", "document": "mil.md"}')
    with pytest.raises(CommandError, match=r"mil\.md.*line 1"):
        call_command("eval", path)


PIECES = [
    b"question",
    b"answer",
    b",",
    b";",
    b"\n",
    b'"',
    b"{",
    b"}",
    b"[",
    b"]",
    b":",
    b"1",
    b"null",
    b"\xff\xfe",
    b"\x00",
    b'{"question":',
]


@given(content=st.lists(st.sampled_from(PIECES) | st.binary(max_size=3), max_size=14).map(b"".join))
def test_any_file_gives_questions_or_a_refusal(tmp_path, content):
    (path := tmp_path / "questions").write_bytes(content)
    try:
        assert all(question.text for question in read_questions(path))
    except Refused as refusal:
        assert str(refusal)


def test_a_question_file_may_stand_in_a_code_fence(tmp_path):
    (path := tmp_path / "questions.csv").write_text("```csv\nquestion,answer\nWhen?,1822\n```\n")
    assert len(read_questions(path)) == 1
