import pytest

from companion.running.local.programs import tesseract
from rag.parsers import read_file


@pytest.fixture
def read(tmp_path):
    def parsed(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(tmp_path / name, name, tesseract=tesseract, **options)

    return parsed
