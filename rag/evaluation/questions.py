"""Reads a file of questions: CSV with any usual separator, JSON Lines, or one JSON array."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from common.errors import Refused
from common.text import clean_text
from rag.parsers.encoding import decode
from rag.parsers.media import is_binary

_COLUMNS = {
    "question": ("question", "questions", "query", "text"),
    "answers": ("answer", "answers", "expected", "expected answer"),
    "documents": ("document", "documents", "file", "source", "relevant"),
}
_COLUMN_OF = {name: column for column, names in _COLUMNS.items() for name in names}
_SEPARATORS = ",;\t|"
_NOTHING = {"", "-", "—", "n/a", "#n/a", "null"}

Record = tuple[str, Sequence[tuple[str, object]]]  # where it stands, and its named values


@dataclass(frozen=True)
class Question:
    place: str  # such as "line 3"
    text: str
    answers: tuple[str, ...] = ()  # any one of them is right
    documents: tuple[str, ...] = ()  # any one of them is the right source

    @property
    def answerable(self) -> bool:
        return bool(self.answers or self.documents)


def read_questions(path: Path) -> list[Question]:
    """Raises Refused, naming the line."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}.") from None
    if data.strip() and is_binary(data[:4096]):
        raise Refused(f"{path} is not text. Save it as CSV or JSON Lines.")
    text = re.sub(r"\r+\n?", "\n", clean_text(decode(data))).rstrip("\x1a")
    text = re.sub(r"\A\s*```\w*(\n.*)\n```\s*\Z", r"\1", text, flags=re.DOTALL)  # as pasted from a chat
    records = list(_json_records(text) if re.match(r"\s*(\[\s*)?\{", text) else _csv_records(text))
    questions = [_question(*record) for record in records]
    if not questions:
        raise Refused(f"{path} holds no questions.")
    if not any(_column(name) in ("answers", "documents") for _, fields in records for name, _ in fields):
        raise Refused(f'{path} has no "answer" or "document" column, so there is nothing to check replies against.')
    return questions


def _json_records(text: str) -> Iterator[Record]:
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    at = 0
    while opening := re.compile(r"[^\s,\ufeff]").search(text, at):
        line = text.count("\n", 0, opening.start()) + 1
        try:
            value, at = decoder.raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            raise Refused(f"The JSON that starts on line {line} is not valid: {error.msg}.") from None
        for number, item in enumerate(value if isinstance(value, list) else [value], 1):
            place = f"item {number}" if isinstance(value, list) else f"line {line}"
            if not isinstance(item, dict):
                raise Refused(f"There is no JSON object at {place}.")
            yield place, list(item.items())


def _csv_records(text: str) -> Iterator[Record]:
    if not text.strip():
        return
    # Whatever stands above the header, such as a title, is passed over.
    lines = text.split("\n")
    for skipped, line in enumerate(lines[:50]):
        headers = {separator: _cells(line, separator) for separator in _SEPARATORS}
        known = {separator: {_column(name) for name in names} - {""} for separator, names in headers.items()}
        separator = max(_SEPARATORS, key=lambda separator: len(known[separator]))
        if "question" in known[separator] and len(known[separator]) > 1:
            yield from _rows("\n".join(lines[skipped + 1 :]), separator, headers[separator], skipped + 1)
            return
    raise Refused('No header was found. It must name a "question" column, and an "answer" or "document" column.')


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])


def _rows(text: str, separator: str, header: list[str], lines_above: int) -> Iterator[Record]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    place = f"line {lines_above + 1}"
    try:
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise Refused(
                    f"There are more cells at {place} than in the header. Quote any that holds {separator!r}."
                )
            if any(
                cell.count("\n") > 1 and cell.count(separator) >= cell.count("\n") and text.endswith(cell)
                for cell in row
            ):
                raise Refused(f"A quotation mark at {place} is never closed.")
            if any(cell.strip() for cell in row) and row != header:
                yield (
                    place,
                    [
                        (name, cell.split("|") if _column(name) != "question" else cell)
                        for name, cell in zip(header, row, strict=False)
                    ],
                )
            place = f"line {lines_above + rows.line_num + 1}"
    except csv.Error as error:
        raise Refused(f"The CSV cannot be read at {place}: {error}.") from None


def _column(name: str) -> str:
    return _COLUMN_OF.get(" ".join(name.replace("_", " ").casefold().split()), "")


def _question(place: str, fields: Sequence[tuple[str, object]]) -> Question:
    values: dict[str, list[str]] = {column: [] for column in _COLUMNS}
    for name, given in sorted(fields, key=lambda field: field[0].casefold() != "question"):
        if column := _column(name):
            for value in given if isinstance(given, list) else [given]:
                if not isinstance(value, str | None):
                    raise Refused(f'The "{name}" at {place} must be text, or a list of texts.')
                if (text := " ".join(clean_text(value or "").split())).casefold() not in _NOTHING:
                    values[column].append(text)
    if not values["question"]:
        raise Refused(f"There is no question at {place}.")
    return Question(place, values["question"][0], tuple(values["answers"]), tuple(values["documents"]))
