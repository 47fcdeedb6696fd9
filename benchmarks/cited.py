"""How soon the built-in chat model begins a cited answer, and the memory that it all takes."""

from argparse import Namespace
from statistics import median

from benchmarks.driving import Figures, User, gazetteer, memory_mib, questions
from tests.servers import Instance


def measure(options: Namespace) -> Figures:
    with Instance() as instance:
        admin = User.admin_of(instance.start())
        admin.ingest("gazetteer.md", gazetteer())
        cited = [admin.ask(text, admin.chat(temporary=True)) for text in questions(7)]
        if not all(one.reply["citations"] for one in cited):
            raise RuntimeError("An answer from the gazetteer had no citation.")
        yield "First word of a cited answer", f"{median(one.first_word for one in cited):.1f} s (median)"
        yield "The whole answer", f"{median(one.whole for one in cited):.1f} s (median)"

        # The multilingual reranker is the last model to be loaded.
        admin.ask("¿En qué año se abrió el puerto de Brindle?", admin.chat(temporary=True))
        yield "Memory with every model loaded, all processes (PSS)", f"{memory_mib(instance) / 1024:.2f} GiB"
