"""The models used when no setting names one."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

ENCODERS = {
    "embedder": "ibm-granite/granite-embedding-107m-multilingual",
    "reranker": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "reader": "deepset/tinyroberta-squad2",
}


@dataclass(frozen=True)
class Entry:
    name: str
    memory_gib: float = 0  # of the whole machine, which also runs the rest of the product
    cores: int = 0  # with fewer, a person would wait too long


CHAT_MODELS = (  # best first; all under the Apache licence
    Entry("Qwen/Qwen3-4B-Instruct-2507", memory_gib=11, cores=8),
    Entry("HuggingFaceTB/SmolLM3-3B", memory_gib=6),
    Entry("Qwen/Qwen3-1.7B", memory_gib=5.5),
    Entry("Qwen/Qwen2.5-1.5B-Instruct"),
    Entry("HuggingFaceTB/SmolLM2-1.7B-Instruct"),
)


def chat_models(memory_gib: float, cores: float) -> list[str]:
    return [entry.name for entry in CHAT_MODELS if entry.memory_gib <= memory_gib and entry.cores <= cores]


def this_machine(limits: Path = Path("/sys/fs/cgroup")) -> tuple[float, float]:
    """Memory in GiB, and cores. A container's limits count."""
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cores: float = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        memory = min(memory, int((limits / "memory.max").read_text()))
    with suppress(OSError, ValueError):
        quota, period = map(int, (limits / "cpu.max").read_text().split())
        cores = min(cores, quota / period)
    return memory / 2**30, cores
