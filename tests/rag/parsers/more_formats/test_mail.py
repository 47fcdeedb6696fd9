"""EML and Outlook messages, with their attachments."""

import io
import tempfile
from email.message import EmailMessage

import pytest
from PIL import Image

from rag.parsers import Limits, UnreadableFile
from tests.documents import make_zip
from tests.rag.parsers.more_formats.cases import sample, texts


def mail(subject, body="See attached.", attachments=()):
    message = EmailMessage()
    message["Subject"], message["From"] = subject, "Zoë <zoe@example.org>"
    message.set_content(body, cte="base64")
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            message.add_attachment(content, filename=name)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message


def test_mail_is_read_with_nested_attachments_and_names_those_that_fail(read):
    archive = make_zip({"tides.csv": "Day,Height\nMonday,4\n"})
    inner = mail("Earlier", "High water is at noon.", [("tables.zip", archive), ("torn.docx", b"PK\x03\x04 torn")])
    attachments = [("engine.bin", bytes(range(256))), ("earlier.eml", inner), ("fares.xls", sample("ferry.xls"))]
    document = read("no ending", mail("Färjan går", attachments=attachments).as_bytes())
    [page] = document.pages
    assert document.title == "Färjan går"
    assert "From: Zoë <zoe@example.org>" in page.text
    assert {"See attached.", "High water is at noon.", "Day | Height\nMonday | 4"} <= set(texts(document))
    assert "12 kg" in page.text
    assert "“engine.bin”: It was not read. The file is of an unknown type." in page.warning
    assert "“earlier.eml › torn.docx”: It was not read. The file is damaged" in page.warning


def test_mail_gives_its_richest_version_once_and_passes_over_a_logo(read):
    message = mail("Fares", "It costs 80 95.")
    message.add_alternative("<p>Стоит <s>80</s> 95.</p>", subtype="html", charset="koi8-r")
    Image.new("RGB", (120, 40), "red").save(logo := io.BytesIO(), "PNG")
    message.get_payload()[1].add_related(logo.getvalue(), "image", "png", cid="<logo>")
    document = read("fares.eml", message.as_bytes())
    assert texts(document)[1:] == ["Стоит 95."]
    assert document.pages[0].warning == "Text that is struck out was left out."


def test_mail_that_is_cut_short_says_so(read):
    content = mail("Fares", attachments=[("fares.txt", b"fare " * 200)]).as_bytes()
    assert "cut short" in read("cut.eml", content[:-300]).pages[0].warning


def test_encrypted_mail_is_refused(read):
    with pytest.raises(UnreadableFile, match="encrypted"):
        read("sealed.eml", "Subject: Hi\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nMIAG")


def test_the_limits_hold_for_all_the_attachments_together(read):
    archive = make_zip({"a.txt": "tide " * 1000})
    content = mail("Many", attachments=[(f"{n}.zip", archive) for n in range(4)]).as_bytes()
    with pytest.raises(UnreadableFile, match="too large when unpacked"):
        read("many.eml", content, limits=Limits(unpacked_bytes=12_000))
    with pytest.raises(UnreadableFile, match="too many files"):
        read("many.eml", content, limits=Limits(archive_files=5))


def test_mail_nested_too_deep_is_read_as_far_as_the_limit(read):
    message = mail("Innermost")
    for number in range(12):
        message = mail(f"Forward {number}", attachments=[("forward.eml", message)])
    [page] = read("deep.eml", message.as_bytes()).pages
    assert "Forward 1\n" in page.text and "Innermost" not in page.text
    assert "10 attachments deep" in page.warning


def test_no_attachment_is_left_on_disk_when_reading_is_stopped(read, tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def stop(done, total):
        if any(path.is_file() for path in scratch.rglob("*")):
            raise InterruptedError

    content = mail("Photos", attachments=[("a.ppt", sample("merged.ppt"))] * 5).as_bytes()
    with pytest.raises(InterruptedError):
        read("photos.eml", content, on_page=stop)
    assert not list(scratch.iterdir())


def test_an_outlook_message_is_read_with_the_message_attached_to_it(read):
    document = read("sailings.msg", sample("sailings.msg"))
    assert document.title == "Winter sailings"
    assert "From: Zoë Marr <zoe@example.org>\nTo: Pilot\nDate: Mon, 04 Mar 2024" in texts(document)[0]
    assert {"Паром sails daily.", "High water is at noon.", "Day | Height\nMonday | 4"} <= set(texts(document))
    assert "broken.pdf" in document.pages[0].warning
