import csv
import io
import json
import zipfile

import pytest
from django.core.files.base import ContentFile

from common.errors import Refused
from companion.accounts.erasure import delete_account
from companion.accounts.users import create_user
from companion.classes import progress, seats
from companion.classes.answers import hand_in, overrule
from companion.classes.assignments import publish, save_item, start_drafting, topics_for
from companion.classes.classrooms import create_class, delete_class, set_archived
from companion.classes.models import Answer, Assignment
from companion.classes.sheets import answer_sheet, mark_sheet
from companion.moving.exporting import write_export
from companion.personas.access import available_to, editable_by
from companion.tutor.models import Question
from inference.errors import ModelError
from rag.documents import add_document
from tests.classes.samples import set_work
from tests.tutor.conftest import BOOK


def rows_of(sheet):
    return list(csv.reader(io.StringIO(sheet.decode("utf-8-sig"))))


def test_only_the_class_reads_its_collection_and_only_its_teacher_fills_it(head, room, seat, owner, outsider, api):
    rival = create_user("rival", role="teacher")
    create_class(rival, "Geography")
    path, file = f"/collections/{room.collection_id}/documents", lambda: ContentFile(b"Text.", "a.txt")
    assert [api(one).upload(path, file()).status_code for one in (head, owner, outsider, rival)] == [202, 403, 404, 404]
    assert [room.collection.persona in available_to(one) for one in (head, owner, outsider)] == [True, True, False]
    head.role = "student"
    head.save()
    assert api(head).get(path).status_code == api(head).get(f"/classes/{room.pk}/progress").status_code == 404


def test_an_admin_neither_opens_nor_deletes_a_class_through_its_collection(admin, room, api):
    path = f"/collections/{room.collection_id}"
    for response in (api(admin).patch(path, {"groups": None}), api(admin).delete(path)):
        assert "belongs to a class" in response.json()["detail"]
    assert room.collection.persona not in editable_by(admin)


def test_a_removed_student_loses_the_class_and_cannot_rejoin_by_code(head, room, seat, owner, api):
    hand_in(owner, set_work(room).items.first(), "Lima")
    seats.remove(head, seat)
    assert api(owner).get(f"/collections/{room.collection_id}").status_code == 404
    assert "removed you" in api(owner).post("/classes/join", {"code": room.code.lower()}).json()["detail"]
    assert progress.standings(room) == []
    seats.invite_again(head, seat)
    seats.join(owner, room)
    assert progress.standings(room)[0].overall.credit == 1


def test_a_student_who_leaves_takes_their_answers_out_of_the_teachers_sight(head, room, seat, owner, signed_in):
    assignment = set_work(room)
    hand_in(owner, assignment.items.first(), "Lima")
    sheet = f"/classes/assignments/{assignment.pk}/answers.csv"
    assert b"Lima" in signed_in(head).get(sheet).getvalue()
    signed_in(owner).post(f"/classes/{room.pk}/my-seat/", {"action": "leave"})
    assert b"Lima" not in signed_in(head).get(sheet).getvalue()


def test_an_archived_class_takes_neither_students_nor_answers(head, room, seat, owner, outsider):
    assignment = set_work(room)
    set_archived(head, room, True)
    with pytest.raises(Refused, match="No open class"):
        seats.class_with_code(outsider, room.code)
    with pytest.raises(Refused, match="archived"):
        hand_in(owner, assignment.items.first(), "Lima")


def test_drafted_questions_are_copies_that_students_cannot_practise_on(
    head, room, seat, owner, tutor_model, signed_in, work_off
):
    document = add_document(room.collection, "rivers.md", BOOK.encode())
    work_off()
    pages = signed_in(head)
    given = {"title": "Rivers", "due_at": "2099-01-01T09:00", "keys": "at once", "count": 3, "documents": document.pk}
    pages.post(f"/classes/{room.pk}/assignments/new/", given)
    work_off()
    assignment = Assignment.objects.get()
    assert set(assignment.items.values_list("topic", flat=True)) == {"Flow", "Mouths"}
    assert not Question.objects.exists()
    assert signed_in(owner).get(assignment.get_absolute_url()).status_code == 404
    assert "just been drafted" in pages.post(f"{assignment.get_absolute_url()}publish/", {"seen": 2}).text
    pages.post(f"{assignment.get_absolute_url()}publish/", {"seen": 3})
    item = assignment.items.first()
    hand_in(owner, item, item.key)
    document.delete()
    assert item.quote in signed_in(owner).get(assignment.get_absolute_url()).text
    assert progress.standings(room)[0].overall.credit == 1
    edit = f"{assignment.get_absolute_url()}questions/{item.pk}/"
    assert "cannot change" in pages.post(edit, {"text": "New?", "key": "Yes", "topic": "Flow"}).text


@pytest.mark.parametrize(
    ("keys", "days", "shown"),
    [("at once", 1, True), ("when due", 1, False), ("when due", -1, True), ("hidden", -1, False)],
)
def test_the_key_shows_only_after_answering_and_when_the_teacher_allows(
    room, seat, owner, tutor_model, signed_in, work_off, keys, days, shown
):
    assignment, pages = set_work(room, days=days, keys=keys), signed_in(owner)
    assert "drops silt" not in pages.get(assignment.get_absolute_url()).text
    hand_in(owner, assignment.items.last(), "No idea.")
    work_off()
    page = pages.get(assignment.get_absolute_url()).text
    assert [words in page for words in ("drops silt", "It slows.", "Look at the banks")] == [shown] * 3
    assert "drops silt" not in pages.get(f"/classes/{room.pk}/students/{seat.pk}/").text


def test_the_first_answer_counts_and_the_teachers_mark_outranks_a_late_model(head, room, seat, owner, model, work_off):
    choice, short = set_work(room).items.all()
    hand_in(owner, choice, "Quito")
    assert hand_in(owner, choice, "Lima").grade == "wrong"
    model.structured = ModelError("Away.")
    answer = hand_in(owner, short, "The river slows down.")
    work_off()
    assert Answer.objects.get(pk=answer.pk).unfinished
    overrule(head, answer, "partly")
    model.structured = json.dumps({"grade": "wrong", "missing": ""})
    work_off()
    assert Answer.objects.get(pk=answer.pk).grade == "partly"


def test_progress_shows_usual_mistakes_and_sheets_keep_text_as_text(head, room, seat, owner, outsider, signed_in):
    seats.join(outsider, room, "=HYPERLINK(1)")
    seats.join(create_user("idle"), room, "Zed")
    assignment = set_work(room, days=-1)
    for student in (owner, outsider):
        hand_in(student, assignment.items.first(), "Quito")
    overrule(head, hand_in(owner, assignment.items.last(), "@SUM(1);=2"), "partly")
    worst = progress.most_missed(room)[0]
    assert (worst.item.key, worst.missed, worst.usual) == ("Lima", 2, [("Quito", 2)])
    assert "50%" in signed_in(head).get(f"/classes/{room.pk}/progress/").text
    assert sorted(rows_of(mark_sheet(room))[1:]) == [
        ["'=HYPERLINK(1)", "outsider", "0", "late, answered 1 of 2", "0"],
        ["Ola Nowak", "owner", "0.5", "late", "0.5"],
        ["Zed", "idle", "", "not handed in", "0"],
    ]
    assert rows_of(answer_sheet(assignment))[-1][2] == "'@SUM(1);=2"


def test_a_student_sees_their_own_page_and_no_classmates(room, seat, outsider, signed_in):
    own = seats.join(outsider, room)
    pages = signed_in(outsider)
    assert pages.get(f"/classes/{room.pk}/students/{own.pk}/").status_code == 200
    assert pages.get(f"/classes/{room.pk}/students/{seat.pk}/").status_code == 404


@pytest.mark.parametrize(("hint", "passes"), [("What could you divide by?", True), ("It comes to 14, no?", False)])
def test_the_hinting_tutor_holds_back_the_solution(room, seat, ask, model, hint, passes):
    persona = room.collection.persona
    persona.gives_hints = True
    persona.save()
    model.reply, model.structured = "x is 14.", json.dumps({"solution": "x = 14", "hint": hint})
    content = ask("What is x if 3x = 42?", persona=persona).message.content
    assert "14" not in content and (content == hint) == passes


def test_export_and_erasure_cover_a_students_answers(room, seat, owner, tables_holding):
    hand_in(owner, set_work(room).items.last(), "Because of walruses.")
    write_export(owner, exported := io.BytesIO())
    listed = zipfile.ZipFile(exported).read("classes.json").decode()
    assert "walruses" in listed and "drops silt" not in listed
    delete_account(owner)
    assert tables_holding("walruses") == tables_holding("Nowak") == []


def test_a_class_outlives_its_teacher_and_an_admin_hands_it_over(head, room, seat, owner, admin, signed_in):
    hand_in(owner, set_work(room).items.first(), "Lima")
    delete_account(head)
    assert "Week 1" in signed_in(owner).get(room.get_absolute_url()).text
    successor = create_user("successor", role="teacher")
    signed_in(admin).post(f"/classes/{room.pk}/hand-over/", {"teacher": successor.pk})
    assert "Ola Nowak" in signed_in(successor).get(f"/classes/{room.pk}/progress/").text
    delete_class(successor, room)
    assert not Answer.objects.exists() and not available_to(owner).exclude(audience=None).exists()


@pytest.mark.parametrize("state", ["removed", "left", "invited"])
def test_only_an_active_seat_opens_the_class_and_its_assignments(room, seat, owner, signed_in, state):
    pages, paths = signed_in(owner), [f"/classes/{room.pk}/", set_work(room).get_absolute_url()]
    assert [pages.get(path).status_code for path in paths] == [200, 200]
    seats.set_state(seat, state)
    assert [pages.get(path).status_code for path in paths] == [404, 404]


def test_a_semicolon_in_a_name_starts_no_cell(room, outsider):
    seats.join(outsider, room, "Zed;=1+1")
    assert b'"Zed;=1+1"' in mark_sheet(room)


def test_the_key_is_not_always_the_first_option(room):
    item, places = set_work(room).items.first(), set()
    for _ in range(30):
        save_item(item, ["Quito", "Cusco"])
        places.add(item.options.index("Lima"))
    assert len(places) > 1


def test_no_question_is_drafted_after_publishing(head, room, tutor_model, work_off):
    add_document(room.collection, "rivers.md", BOOK.encode())
    work_off()
    assignment = set_work(room)
    start_drafting(head, assignment, list(topics_for(head, room)), 1)
    publish(head, assignment)
    work_off()
    assert assignment.items.count() == 2


def test_the_code_stops_working_when_the_teacher_closes_the_class_to_joiners(room, outsider, api):
    room.takes_joiners = False
    room.save()
    assert "No open class" in api(outsider).post("/classes/join", {"code": room.code}).json()["detail"]


def test_an_answer_that_waits_for_its_mark_does_not_lower_the_score(room, seat, owner):
    choice, short = set_work(room).items.all()
    hand_in(owner, choice, "Lima")
    hand_in(owner, short, "The river slows down.")
    assert progress.standings(room)[0].overall.percent == 100
    assert "1 not marked yet" in rows_of(mark_sheet(room))[1][3]


def test_work_that_came_in_time_is_not_late_once_the_due_date_has_passed(room, seat, owner):
    assignment = set_work(room, days=-1)
    hand_in(owner, assignment.items.first(), "Lima")
    Answer.objects.update(answered_at=assignment.due_at)
    assert rows_of(mark_sheet(room))[1][3] == "answered 1 of 2"
    assert rows_of(answer_sheet(assignment))[1][-1] == ""
