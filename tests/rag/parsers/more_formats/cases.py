"""The binary samples hold made-up text.

LibreOffice saved the Office files, msgforge the MSG and pillow-heif the HEIC.
"""

import lzma
from pathlib import Path


def sample(name):
    return lzma.decompress((Path(__file__).parents[1] / "samples" / f"{name}.xz").read_bytes())


def texts(document):
    return [block.text for page in document.pages for block in page.blocks]
