"""Sample files, built by code."""

import io
import textwrap
import zipfile


def pdf_text(text, x, y, size=11, bold=False):
    """Drawing commands for one line, with its baseline `y` points below the top of a 612 by 792 page."""
    return f"BT /F{2 if bold else 1} {size} Tf {x} {792 - y} Td <{text.encode('cp1252', 'replace').hex()}> Tj ET\n"


def draw_pdf(pages, page_entries="", catalog_entries="", trailer_entries=""):
    """A PDF from each page's drawing commands. The entries are added to the dictionaries that they name."""
    font = "<< /Type /Font /Subtype /Type1 /BaseFont /{} /Encoding /WinAnsiEncoding >>"
    kids = " ".join(f"{5 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog_entries} >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>",
        font.format("Helvetica"),
        font.format("Helvetica-Bold"),
    ]
    for commands in pages:
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {len(objects) + 2} 0 R "
            f"/Resources << /Font << /F1 3 0 R /F2 4 0 R >> >> {page_entries} >>"
        )
        objects.append(f"<< /Length {len(commands)} >>\nstream\n{commands}\nendstream")
    body, offsets = "%PDF-1.4\n", ""
    for number, content in enumerate(objects, 1):
        offsets += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R {trailer_entries} >>\nstartxref\n{len(body)}\n%%EOF\n"
    return f"{body}xref\n0 {size}\n0000000000 65535 f \n{offsets}{trailer}".encode("latin-1")


def make_pdf(pages: list[str]) -> bytes:
    """A page for each string, in Western letters. Each line is a paragraph, or a heading if it starts with "# "."""
    drawn = []
    for page in pages:
        commands, y = "", 110
        for paragraph in filter(None, page.split("\n")):
            heading = paragraph.startswith("# ")
            for line in textwrap.wrap(paragraph.removeprefix("# "), 50 if heading else 85, break_on_hyphens=False):
                commands += pdf_text(line, 72, y, 18 if heading else 11, bold=heading)
                y += 22 if heading else 14
            y += 12
        drawn.append(commands)
    return draw_pdf(drawn)


def make_locked_pdf() -> bytes:
    """A PDF that asks for a password, which nobody knows."""
    lock = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -44 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"
    return draw_pdf([""], trailer_entries=lock)


def make_zip(files: dict[str, bytes | str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def make_picture(text: str, image_format: str = "PNG", turn: int = 0) -> bytes:
    """Text as pixels, turned anticlockwise by `turn` degrees."""
    from PIL import Image, ImageDraw, ImageFont

    image = Image.new("L", (1200, 500), "white")
    ImageDraw.Draw(image).multiline_text((60, 60), textwrap.fill(text, 55), font=ImageFont.load_default(36), spacing=12)
    buffer = io.BytesIO()
    image.rotate(turn, expand=True).save(buffer, image_format, resolution=200)
    return buffer.getvalue()


def make_scan(text: str, turn: int = 0) -> bytes:
    """A one-page PDF with no text layer."""
    return make_picture(text, "PDF", turn)
