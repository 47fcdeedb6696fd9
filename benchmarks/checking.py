"""How often the check agrees with the labelled sentences in checking.txt, and how long it takes."""

import time
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from benchmarks.driving import Figures, inside
from tests.mock_provider import MockProvider
from tests.servers import Instance

CASES = Path(__file__).with_name("checking.txt")


@dataclass(frozen=True)
class Case:
    title: str
    text: str
    question: str
    before: str
    sentence: str
    label: str


def measure(options: Namespace) -> Figures:
    with MockProvider() as chat, Instance(COMPANION_MODEL_URL=f"{chat.url}/v1") as instance:
        for line in inside(instance.start(), "checking", "print_figures()").splitlines():
            label, _, value = line.partition(": ")
            yield label, value


def read_cases(path: Path = CASES) -> Iterator[Case]:
    for block in path.read_text(encoding="utf-8").split("\n= ")[1:]:
        document, _, labelled = block.partition("\n?")
        title, _, text = document.partition("\n")
        question = ""
        for line in f"?{labelled}".strip().splitlines():
            label, rest = line[0], line[1:].strip()
            if label == "?":
                question = rest
            else:
                before, _, sentence = rest.rpartition(" >> ")
                yield Case(title, text, question, before, sentence, label)


def verdict_of(case: Case) -> str:
    from rag.checking import Checker
    from rag.excerpts import excerpts_of
    from rag.models import Document, Passage

    passage = Passage(pk=1, document=Document(pk=1, name=case.title), position=0, text=case.text)
    return Checker(excerpts_of(passage), case.question).check(case.sentence, case.before).verdict


def print_figures() -> None:
    results, seconds = [], []
    for case in read_cases():
        began = time.monotonic()
        results.append((case.label, verdict_of(case)))
        seconds.append(time.monotonic() - began)
    for name, wanted, verdict in [
        ("True sentences marked supported", "+", "supported"),
        ("True sentences marked contradicted", "+", "contradicted"),
        ("False sentences marked contradicted", "-", "contradicted"),
        ("False sentences marked supported", "-", "supported"),
        ("Unsettled sentences marked supported", "~", "supported"),
        ("Unsettled sentences marked contradicted", "~", "contradicted"),
    ]:
        verdicts = [given for label, given in results if label == wanted]
        print(f"{name}: {verdicts.count(verdict)} of {len(verdicts)}")
    print(f"A sentence, at the median: {median(seconds):.2f} s")
