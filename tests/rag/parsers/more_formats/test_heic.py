import io

from PIL import Image

from companion.running.local.programs import tesseract
from rag.parsers import locate, render_page
from tests.rag.parsers.more_formats.cases import sample, texts


def test_a_heic_photo_is_read_shown_and_searched_upright(read, tmp_path):
    assert texts(read("photo", sample("sideways.heic"))) == ["The ferry leaves at nine"]
    assert Image.open(io.BytesIO(render_page(tmp_path / "photo", 1, 300))).size == (300, 100)
    [box] = locate(tmp_path / "photo", 1, "ferry leaves", tesseract=tesseract)
    assert box.width > box.height and box.top < 0.5
