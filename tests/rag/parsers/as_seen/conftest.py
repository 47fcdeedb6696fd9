import pytest

from rag.parsers import read_file


@pytest.fixture
def read(tmp_path):
    def first_page(ending, content):
        path = tmp_path / f"file.{ending}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, path.name).pages[0]

    return first_page
