import pytest

from inference.errors import ModelError
from search.reranking import relevance

ENGLISH = "The ferry leaves the harbour at noon, and it comes back in the evening."
GERMAN = "Die Fähre verlässt den Hafen am Mittag und kommt am Abend wieder zurück."
CHINESE = "渡轮中午离开港口，晚上返回。"


@pytest.mark.parametrize(
    ("query", "text", "is_english_pair"),
    [
        ("When does the ferry leave?", ENGLISH, True),
        ("When does the ferry leave?", GERMAN, False),
        ("When does the ferry leave?", f"Notes on the boats that we can take\n{CHINESE * 10}", False),
        ("Wann fährt die Fähre ab?", ENGLISH, False),
        ("渡轮和火车的区别", ENGLISH, False),
    ],
)
def test_only_english_pairs_go_to_the_english_reranker(reranker, multilingual_reranker, query, text, is_english_pair):
    reranker.error = ModelError("Away.")
    assert (relevance(query, [text]) == [None]) == is_english_pair
    reranker.error, multilingual_reranker.error = None, ModelError("Away.")
    assert (relevance(query, [text]) == [None]) != is_english_pair


def test_each_logit_stays_with_its_text_in_a_mixed_list():
    query, texts = "When does the ferry leave?", [GERMAN, ENGLISH, CHINESE, ENGLISH]
    logits = relevance(query, texts)
    assert logits == [relevance(query, [text])[0] for text in texts] and logits[1] > logits[0]


@pytest.mark.real_models
def test_a_logit_means_the_same_in_every_pair_of_languages(builtin_server, monkeypatch):
    monkeypatch.setattr("search.reranking.reranker", builtin_server.reranker)
    monkeypatch.setattr("search.reranking.multilingual_reranker", builtin_server.multilingual_reranker)
    texts = [ENGLISH, GERMAN, CHINESE]
    for query in ("When does the ferry leave?", "¿A qué hora sale el ferri?", "渡轮什么时候离开？"):
        assert min(relevance(query, texts)) > -2
    for query in ("How do tulips grow?", "¿Cómo crecen los tulipanes?", "郁金香怎么生长？"):
        assert max(relevance(query, texts)) < -6
