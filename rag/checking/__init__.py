"""Checks sentences against their sources: an entailment model reads the meaning, and code compares the figures."""

from rag.checking.checker import Check, Checker
from rag.checking.weighing import Verdict

__all__ = ["Check", "Checker", "Verdict"]
