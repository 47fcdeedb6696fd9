import json
from argparse import ArgumentParser
from pathlib import Path
from typing import TypedDict, cast

from django.conf import settings
from django.contrib.auth import get_user_model
from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from common.chat_models import chat_model
from common.errors import Refused
from inference.errors import ModelError
from rag.access import Scope, collection_named
from rag.answering.correcting import KINDS, Corrections
from rag.chunking import CHUNKERS, chunker
from rag.evaluation import report
from rag.evaluation.questions import read_questions
from rag.evaluation.trials import AS_STORED, SilentModel, Trial, run_trials
from rag.retrieval.hybrid import METHODS, Method
from search.encoders import embedder


class Options(TypedDict):
    questions: Path
    collection: list[str] | None
    chunker: list[str] | None
    method: list[Method] | None
    correction: list[str] | None
    compare: bool
    quotes_only: bool
    misses: bool
    json: bool


class Command(BaseCommand):
    help = "Measure search, answers, citations and refusals on your own questions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("questions", type=Path, help="CSV or JSON Lines, with question, answer and document")
        parser.add_argument("--collection", action="append", metavar="NAME", help="ask only this one; repeatable")
        parser.add_argument("--chunker", action="append", metavar="NAME", help=f"{', '.join(CHUNKERS)}; repeatable")
        parser.add_argument("--method", action="append", choices=METHODS, help="how to search; repeatable")
        parser.add_argument("--correction", action="append", choices=["none", *KINDS], help="a second try; repeatable")
        parser.add_argument("--compare", action="store_true", help="try every chunker with every method")
        parser.add_argument("--quotes-only", action="store_true", help="leave out the chat model, which is slow")
        parser.add_argument("--misses", action="store_true", help="list each question that went wrong")
        parser.add_argument("--json", action="store_true", help="print every figure and reply as JSON")

    def handle(self, *args: object, **given: object) -> None:
        options = cast(Options, given)
        try:
            trials = self._run(options)
        except (Refused, ModelError) as error:
            raise CommandError(str(error)) from error
        if options["json"]:
            self.stdout.write(json.dumps([report.as_data(trial) for trial in trials], ensure_ascii=False, indent=2))
        else:
            listed = [report.misses(trial) for trial in trials] if options["misses"] else []
            self.stdout.write("\n\n".join([*listed, report.table(trials)]))

    def _run(self, options: Options) -> list[Trial]:
        questions = read_questions(options["questions"])
        scope = _scope(options["collection"])
        chunkers = _chunkers(options["chunker"] or []) or (list(CHUNKERS) if options["compare"] else [AS_STORED])
        methods = list(dict.fromkeys(options["method"] or (METHODS if options["compare"] else ["reranked"])))
        if methods != ["keyword"]:
            embedder().embed(["ready?"], "query")  # search would fall back to keywords, and the figures would mislead
        model = SilentModel() if options["quotes_only"] else chat_model()
        tried = [[] if kind == "none" else [kind] for kind in options["correction"] or []] or [
            settings.LIBRARY_CORRECTIONS
        ]
        corrections = [Corrections(kinds, chat_model()) for kinds in tried]
        total = len(questions) * len(chunkers) * len(methods) * len(corrections)
        with tqdm(total=total, unit="question", leave=False, disable=None) as bar:
            return list(run_trials(questions, scope, model, chunkers, methods, bar.update, corrections))


def _scope(names: list[str] | None) -> Scope:
    admin = get_user_model().objects.filter(is_staff=True, is_active=True).first()
    if not admin:
        raise Refused("There is no admin to ask as. Make one with `companion adduser NAME --admin`.")
    ids = []
    for name in names or []:
        collection = collection_named(name)
        if not collection:
            raise Refused(f'No collection is called "{name}".')
        ids.append(collection.pk)
    return Scope(admin, ids or None)


def _chunkers(names: list[str]) -> list[str]:
    for name in names:
        try:
            chunker(name)
        except ImportError:
            raise Refused(f'"{name}" is not one of {", ".join(CHUNKERS)}, nor the dotted path of a chunker.') from None
    return list(dict.fromkeys(names))
