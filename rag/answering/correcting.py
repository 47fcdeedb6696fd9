"""One more round of searching when the first found too little. `companion eval --correction` compares the kinds."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from common.database import release_connection
from inference.chat import ChatMessage, ChatModel, ChatRequest
from inference.errors import ModelError
from rag.access import Scope
from rag.answering.finding import find
from rag.answering.results import Evidence
from rag.answering.words import asks, content_terms
from rag.retrieval import Method
from search.sentences import sentences

KINDS = ("split", "rewrite", "hypothetical")
MOST_PARTS = 3

_ASKING = r"(?:what|which|who|whom|when|where|why|how)\b"
_NEXT_PART = re.compile(rf"(?:(?<=\?) +(?:and |also,? )*|[,;]? and (?:also )?|; )(?={_ASKING})", re.IGNORECASE)
_FRAMING = re.compile(
    rf"^.*\b(?:tell me|explain|know|remember|wonder\w*|ask|remind me|find out|understand|question)[,:]? (?={_ASKING})"
    r"|,? (?:please|thanks|again|for my \w+|by any chance|if you know)\b.*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Corrections:
    kinds: Sequence[str]
    model: ChatModel
    on_search: Callable[[str], None] = lambda query: None

    def improve(self, first: Evidence, question: str, scope: Scope, *, strict: bool, method: Method) -> Evidence:
        searches = list(first.searches)
        for kind, tries in self._rounds(question, first.found):
            results = []
            for asked, searched_as in tries:
                self.on_search(searched_as or asked)
                results.append(find(asked, scope, strict=strict, method=method, searched_as=searched_as))
                searches += [replace(search, correction=kind) for search in results[-1].searches]
            if found := [result for result in results if result.found]:
                in_turn = chain.from_iterable(zip_longest(*(result.excerpts for result in found)))
                whole = replace(found[0], excerpts=list(dict.fromkeys(filter(None, in_turn))), searches=searches)
                return replace(whole, purpose="explanation", key_words="") if len(found) > 1 else whole
        return replace(first, searches=searches)

    def _rounds(self, question: str, found: bool) -> Iterator[tuple[str, list[tuple[str, str]]]]:
        """Each try is a question, and other words to search for it by. Evidence for one part of two is weak too."""
        parts = [part for part in _NEXT_PART.split(question) if asks(part) and len(content_terms(part)) >= 2]
        if "split" in self.kinds and len(parts) > 1:
            yield "split", [(_bare(part), "") for part in parts[:MOST_PARTS]]
        if "rewrite" in self.kinds and not found and (bare := _bare(question)).rstrip("?") != question.rstrip("?"):
            yield "rewrite", [(bare, "")]
        if "hypothetical" in self.kinds and not found and (guess := self._guess(question)):
            yield "hypothetical", [(question, guess)]

    def _guess(self, question: str) -> str:
        release_connection()
        try:
            return self.model.complete(ChatRequest([ChatMessage("user", f"Answer in one sentence: {question}")], 40))
        except ModelError:
            return ""


def _bare(question: str) -> str:
    """The question without the chat around it, which blurs a search and misleads the reranker."""
    said = [question[start:end] for start, end in sentences(question)]
    asking = [one for one in said if re.search(rf"\b{_ASKING}", one, re.IGNORECASE)] or [
        one for one in said if asks(one)
    ]
    bare = _FRAMING.sub("", max(asking, key=lambda one: (one.endswith("?"), len(one)), default=question))
    return bare if len(content_terms(bare)) >= 2 else question
