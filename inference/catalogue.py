"""The models used when no setting names one."""

import math
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ENCODERS = {
    "embedder": "ibm-granite/granite-embedding-107m-multilingual",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "multilingual-reranker": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
    "reader": "deepset/tinyroberta-squad2",
    "entailment": "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
}


@dataclass(frozen=True)
class Entry:
    name: str
    download_gb: float
    memory_gib: float  # of the whole machine, which also runs the rest of the product
    languages: str
    cores: int = 0  # with fewer, a person would wait too long
    caution: str = ""


CHAT_MODELS = (  # best first; all under the Apache licence
    Entry("Qwen/Qwen3-4B-Instruct-2507", download_gb=8.1, memory_gib=11, languages="About 100 languages", cores=8),
    Entry(
        "HuggingFaceTB/SmolLM3-3B",
        download_gb=6.2,
        memory_gib=6,
        languages="English, French, German, Italian, Portuguese and Spanish",
    ),
    Entry("Qwen/Qwen3-1.7B", download_gb=4.1, memory_gib=5.5, languages="About 100 languages"),
    Entry("Qwen/Qwen2.5-1.5B-Instruct", download_gb=3.1, memory_gib=4, languages="About 30 languages"),
    Entry("HuggingFaceTB/SmolLM2-1.7B-Instruct", download_gb=3.4, memory_gib=4, languages="English"),
    Entry(
        "HuggingFaceTB/SmolLM2-360M-Instruct",
        download_gb=0.73,
        memory_gib=3,
        languages="English",
        caution="It is a last resort, and its answers are often wrong.",
    ),
)


@dataclass(frozen=True)
class Machine:
    memory_gib: float
    cores: float

    def obstacle(self, entry: Entry) -> str:
        """A clause that says why the model does not suit this machine; empty if it does."""
        if entry.memory_gib > self.memory_gib:
            memory = math.floor(self.memory_gib * 10) / 10  # rounding up could make it look like enough
            return f"it needs {entry.memory_gib:g} GiB of memory, and this machine has {memory:g}"
        if entry.cores > self.cores:
            return f"it needs {entry.cores} processor cores, and this machine has {self.cores:g}"
        return ""


def this_machine(limits: Path = Path("/sys/fs/cgroup")) -> Machine:
    """A container's limits count."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cores: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        memory = min(memory, int((limits / "memory.max").read_text()))
    with suppress(OSError, ValueError):
        quota, period = map(int, (limits / "cpu.max").read_text().split())
        cores = min(cores, quota / period)
    return Machine(memory / 2**30, cores)
