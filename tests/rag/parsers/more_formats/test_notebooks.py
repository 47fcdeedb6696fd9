import json

import pytest

from rag.parsers import UnreadableFile
from tests.rag.parsers.more_formats.cases import texts


def test_a_notebook_gives_its_text_code_and_results(read):
    table = "<table><tr><th>Day</th><th>Fare</th></tr><tr><td>Monday</td><td>4</td></tr></table>"
    outputs = [
        {"output_type": "stream", "text": ["10%\r", "\x1b[32m100%\x1b[0m\n"]},
        {"output_type": "display_data", "data": {"image/png": "QUJD", "text/plain": ["<Figure size 64x48>"]}},
        {"output_type": "execute_result", "data": {"text/html": [table], "text/plain": ["Day Fare"]}},
        {"output_type": "error", "ename": "KeyError", "evalue": "'tide'", "traceback": ["long"]},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Fares\n", "They **rose**. ![](data:image/svg+xml;base64,QUJD)"]},
        {"cell_type": "code", "source": "show(fares)", "outputs": outputs},
    ]
    document = read("fares.json", json.dumps({"cells": cells, "nbformat": 4}))
    assert texts(document) == [
        "Fares",
        "They rose.",
        "show(fares)",
        "100%",
        "Day | Fare\nMonday | 4",
        "KeyError: 'tide'",
    ]
    assert "Pictures" in document.pages[0].warning


def test_a_notebook_that_is_cut_short_is_refused(read):
    with pytest.raises(UnreadableFile, match="not valid JSON at line 2"):
        read("cut.ipynb", '{\n"cells": [')
