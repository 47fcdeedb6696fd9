import io
import re
from datetime import timedelta

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone

from common.errors import Refused
from companion.accounts.models import User
from companion.classes import slips
from companion.classes.rosters.planning import enrol, plan
from companion.classes.rosters.reading import read_roster
from tests.conftest import PASSWORD


def roster(content, name="roster.csv"):
    return read_roster(SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content))


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("First name,Last name\nZoë,Müller\nAli,Khan", "a.csv"),
        ("Class 9B, spring\n\nSURNAME;Legal Forename;Form\r\nMüller;Zoë;9B\r\n;;\r\nKhan;Ali;9B\r\n".encode("cp1252"), "a.csv"),
        ("Name\tVorname\nMüller\tZoë\nKhan\tAli".encode("utf-16"), "a.txt"),
        ('Student,SIS User ID\n"Müller, Zoë",1\n"Khan, Ali",2', "a.csv"),
        ("Student name\nMüller, Zoë\nKhan, Ali", "a.csv"),
        ("Zoë Müller\nAli Khan\n", "a.csv"),
        ("1,Zoë,Müller,z@example.org\n2,Ali,Khan,a@example.org", "a.csv"),
        (workbook(["Register"], [], ["No.", "Given name", "Family name"], [1, "Zoë", "Müller"], [2, "Ali", "Khan"]), "a.xlsx"),
    ],
    ids=range(8),
)  # fmt: skip
def test_rosters_as_schools_export_them_give_the_same_students(room, content, name):
    assert [(row.name, row.action) for row in plan(room, roster(content, name))] == [
        ("Zoë Müller", "slip"),
        ("Ali Khan", "slip"),
    ]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [("Name\n", "a.csv", "no students"), ("x\n" * 600, "a.csv", "500 students"), (b"PK\3\4no", "a.xlsx", "damaged")],
    ids=range(3),
)
def test_a_bad_file_is_refused_with_the_cause(content, name, cause):
    with pytest.raises(Refused, match=cause):
        roster(content, name)


def test_the_preview_names_each_bad_row_and_adds_nobody(head, room, signed_in):
    file = SimpleUploadedFile("a.csv", b"Name,Email\nAli Khan,\n,lost@example.org\n<b>Bo</b>,bo@\nali khan,")
    page = signed_in(head).post(f"/classes/{room.pk}/roster/", {"file": file}).text
    for words in ("It has no name.", "“bo@” is not an email", "listed twice", "&lt;b&gt;Bo", "Add 1 student<"):
        assert words in page
    assert not room.seats.exists()


def test_a_row_that_is_no_student_can_be_left_out(head, room, signed_in):
    def field(name, page):
        return re.search(f'name="{name}" value="(.*?)"', page)[1]

    pages, path = signed_in(head), f"/classes/{room.pk}/roster/"
    page = pages.post(path, {"file": SimpleUploadedFile("a.csv", b"Name\nAli Khan\nBo Lind\nTotal: 2")}).text
    assert "Leave out Total: 2" in page
    page = pages.post(path, {"carried": field("carried", page), "meaning": "name", "leave_out": 3}).text
    pages.post(path, {"carried": field("carried", page), "meaning": "name", "add": field("add", page)})
    assert sorted(seat.name for seat in room.seats.all()) == ["Ali Khan", "Bo Lind"]


def test_someone_with_an_account_is_invited_and_gets_no_slip(head, room, owner, signed_in):
    User.objects.filter(pk=owner.pk).update(email="ola@example.org")
    listed = roster("Name,Email\nOla Nowak,OLA@example.org")
    (seat,) = enrol(head, room, listed)
    assert enrol(head, room, listed) == slips.issue_slips(head, room, [seat.pk]) == []
    pages = signed_in(owner)
    assert pages.get(f"/library/collections/{room.collection_id}/").status_code == 404
    assert signed_in(head).get(f"/classes/{room.pk}/students/{seat.pk}/").status_code == 404
    assert "invites you" in pages.get("/classes/").text
    pages.post(f"/classes/{room.pk}/my-seat/", {"action": "accept"})
    assert pages.get(f"/library/collections/{room.collection_id}/").status_code == 200


def test_a_slip_works_once_and_never_opens_an_account_that_exists(head, room, owner, signed_in):
    (seat,) = enrol(head, room, roster("Name,Email\nOwner,teachers.own@example.org"))
    pages = signed_in(head)
    page = pages.post(f"/classes/{room.pk}/students/", {"slip": seat.pk}, follow=True).text
    code = re.search(r'class="code">(.*?)<', page)[1]
    assert code not in pages.get(f"/classes/{room.pk}/slips/").text
    visitor, address = Client(), f"/slip?code={code.lower().replace('-', ' ')}"
    assert 'value="owner2"' in visitor.get(address).text
    given = {"password": PASSWORD, "again": PASSWORD}
    assert "taken" in visitor.post(address, {"username": "OWNER", **given}).text
    assert "Geography" in visitor.post(address, {"username": "owner2", **given}, follow=True).text
    assert User.objects.get(username="owner2").email == ""
    assert "has been used" in Client().post(address, {"username": "third", **given}).text
    assert slips.issue_slips(head, room, [seat.pk]) == []


def test_a_replaced_or_expired_slip_is_refused(head, room):
    (seat,) = enrol(head, room, roster("Ali Khan"))
    (first,), (second,) = (slips.issue_slips(head, room, [seat.pk]) for _ in range(2))
    assert slips.seat_with_slip(second.code) == seat
    with pytest.raises(Refused):
        slips.seat_with_slip(first.code)
    room.seats.update(slip_expires_at=timezone.now() - timedelta(1))
    with pytest.raises(Refused):
        slips.seat_with_slip(second.code)


def test_a_row_that_fits_two_accounts_invites_neither(head, room, owner, outsider):
    User.objects.filter(pk__in=[owner.pk, outsider.pk]).update(email="family@example.org")
    listed = roster("Name,Email\nOla Nowak,family@example.org")
    assert "Several accounts" in plan(room, listed)[0].problem and enrol(head, room, listed) == []
