"""Finds every regular expression in the source, and makes texts on which each may backtrack."""

import ast
import random
import re
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from re import _parser

import regex

from inference.server.prompts import inside_any

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = ["common", "companion", "inference", "memory", "rag", "search", "text"]
ANCHORED = {"match", "fullmatch"}
SEARCHING = {"search", "findall", "finditer", "split", "sub", "subn"}
SIGNS = "aA1 \n\t._-*!,:;<>[](){}\\$`|\"'=#&é中"
CONTROLS = ["<|im_end|>", "<think>", *(f"<|reserved_special_token_{number}|>" for number in range(250))]


def patterns() -> Iterator[tuple[str, re.Pattern, Callable]]:
    """Each with its place, and with a function that applies it in the costliest way that the source does."""
    files = [path for name in PACKAGES for path in sorted((ROOT / name).rglob("*.py"))]
    sources = {path.relative_to(ROOT): path.read_text() for path in files}
    for path, source in sources.items():
        if not re.search(r"^import (re|regex)$", source, re.MULTILINE):
            continue
        names = vars(import_module(".".join(path.with_suffix("").parts)))
        tree = ast.parse(source)
        named = {node.value: node.targets[0] for node in ast.walk(tree) if isinstance(node, ast.Assign)}
        for call in ast.walk(tree):
            if not (pattern := _compiled(call, names)):
                continue
            methods = {call.func.attr}
            if name := getattr(named.get(call), "id", None):
                users = source if name.startswith("_") else "".join(sources.values())
                methods |= set(re.findall(rf"{name}\.(\w+)\(", users))
            yield f"{path}:{call.lineno}", pattern, _applying(pattern, methods)
    # This one is put together from a model's tokens, so the source alone does not give it.
    inside_control = inside_any(CONTROLS)
    yield "inference/server/prompts.py:inside_any", inside_control, inside_control.split


def _compiled(call, names):
    match call:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re" | "regex" as library), attr=method)):
            if method == "compile":
                written = ast.unparse(call)
            elif method in ANCHORED | SEARCHING:
                written = f"{library}.compile({ast.unparse(call.args[0])})"
            else:
                return None
            try:
                return eval(written, dict(names))
            except NameError:  # it is put together from a function's arguments
                return None
    return None


def _applying(pattern, methods):
    if methods & SEARCHING or not methods & ANCHORED:
        apply = pattern.findall
    else:
        apply = pattern.fullmatch if "fullmatch" in methods else pattern.match
    return (lambda text: apply(text.encode())) if isinstance(pattern.pattern, bytes) else apply


def recipes(pattern, chance: random.Random) -> Iterator[tuple[str, str, str]]:
    """A start, a piece to repeat, and an end. The first two are cut from a text that the pattern would match."""
    tree = [] if isinstance(pattern, regex.Pattern) else _parser.parse(pattern.pattern, pattern.flags)
    while True:
        sample = _sample(tree, chance) or "".join(chance.choices(SIGNS, k=3))
        first = chance.choice([0, chance.randrange(len(sample))])
        last = chance.choice([first + 1, chance.randint(first + 1, len(sample))])
        yield sample[:first], sample[first:last], chance.choice(["", "!", "x", "\0"])


def _sample(tree, chance):
    return "".join(_piece(str(kind), value, chance) for kind, value in tree)


def _piece(kind, value, chance):
    match kind:
        case "LITERAL":
            return chr(value)
        case "ANY" | "NOT_LITERAL":
            return chance.choice(SIGNS)
        case "IN":
            return chance.choice(SIGNS) if str(value[0][0]) == "NEGATE" else _sample([chance.choice(value)], chance)
        case "RANGE":
            return chr(value[0])
        case "CATEGORY":
            known = {"CATEGORY_DIGIT": "1", "CATEGORY_SPACE": " \n", "CATEGORY_WORD": "a1_"}
            return chance.choice(known.get(str(value), SIGNS))
        case "BRANCH":
            return _sample(chance.choice(value[1]), chance)
        case "SUBPATTERN" | "ASSERT":
            return _sample(value[-1], chance)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, inner = value
            return "".join(_sample(inner, chance) for _ in range(chance.randint(least, min(most, least + 1))))
    return ""
