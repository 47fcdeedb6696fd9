"""How well and how quickly the built-in model marks the model-labelled answers in marking.csv."""

import csv
import time
from argparse import Namespace
from pathlib import Path
from statistics import median

from benchmarks.driving import Figures, User
from tests.servers import Instance


def measure(options: Namespace) -> Figures:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with Instance() as instance:
        admin, seconds, misjudged = User.admin_of(instance.start()), [], []
        for row in rows:
            card = admin.post("/cards", question=row["question"], answer=row["key"])["id"]
            began = time.monotonic()
            mark = admin.post(f"/cards/{card}/answers", text=row["answer"])
            seconds.append(time.monotonic() - began)
            if mark["correct"] != (row["label"] == "right"):
                misjudged.append(row["answer"])
        yield "Agrees on right or not", f"{len(rows) - len(misjudged)} of {len(rows)}; not on: {'; '.join(misjudged)}"
        yield "A mark", f"{median(seconds):.1f} s (median)"
