import random
import zlib

import numpy as np
import pytest

from text.classifier import Classifier, held_out_report, read_corpus

LABELS = ("other", "weather", "food")
WORDS = {
    "other": ["train", "ticket", "platform", "luggage", "seat", "timetable"],
    "weather": ["rain", "cloud", "storm", "sunny", "frost", "wind"],
    "food": ["bread", "soup", "cheese", "apple", "noodles", "pepper"],
}
PROBES = ["luggage and seat", "frost and storm", "cheese and soup"]
THEIR_SCORES = [[0, 0], [1, 0], [0, 1]]


class WordEmbedder:
    """A text's vector is the sum of random vectors for its words, which differ with the embedder's name."""

    remote = False

    def __init__(self, name):
        self.name, self.embedded = name, []

    def embed(self, texts, kind, *, background=False):
        self.embedded += texts
        vectors = np.array([sum(map(self._vector, text.split())) for text in texts], np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    def _vector(self, word):
        return np.random.default_rng(zlib.crc32(f"{self.name} {word}".encode())).normal(size=64)


@pytest.fixture
def folder(tmp_path):
    chance = random.Random(1)
    (tmp_path / "corpus").mkdir()
    for label, words in WORDS.items():
        lines = sorted({" ".join(chance.sample(words, 3)) for _ in range(60)})
        (tmp_path / "corpus" / f"{label}.txt").write_text("\n".join([f"[{label}]", *lines]))
    Classifier(tmp_path, LABELS).train(WordEmbedder("shipped"))
    return tmp_path


def test_shipped_weights_score_new_texts_without_embedding_the_corpus(folder):
    embedder = WordEmbedder("shipped")
    assert Classifier(folder, LABELS).scores_by_meaning(PROBES, embedder).round().tolist() == THEIR_SCORES
    assert embedder.embedded == PROBES


def test_spelling_needs_no_embedder(folder):
    assert Classifier(folder, LABELS).scores_by_spelling(PROBES).round().tolist() == THEIR_SCORES


@pytest.mark.parametrize("text", ["", " ", "\x00", "\ud83d", "🙂" * 5000])
def test_any_text_has_a_score_by_spelling(folder, text):
    assert np.isfinite(Classifier(folder, LABELS).scores_by_spelling([text])).all()


def test_another_embedder_is_fitted_once_and_again_if_the_fit_is_damaged(folder, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")

    def embeds_the_corpus():
        embedder = WordEmbedder("another")
        scores = Classifier(folder, LABELS).scores_by_meaning(PROBES, embedder, cache=cache)
        assert scores.round().tolist() == THEIR_SCORES
        return embedder.embedded != PROBES

    assert embeds_the_corpus()
    assert not embeds_the_corpus()
    next(cache.iterdir()).write_bytes(b"damaged")
    assert embeds_the_corpus()


def test_training_never_sees_the_examples_that_it_is_scored_on(folder):
    classifier, embedder = Classifier(folder, LABELS), WordEmbedder("shipped")
    classifier.train(embedder)
    held_out = {example.text for example in classifier.corpus().held_out}
    assert held_out and held_out.isdisjoint(embedder.embedded)
    assert held_out_report(classifier, embedder, None, with_mistakes=False).count("(100.0%)") == len(LABELS)


def test_a_new_label_makes_the_weights_stale(folder):
    classifier = Classifier(folder, LABELS)
    assert not classifier.is_stale()
    food = folder / "corpus/food.txt"
    food.write_text(food.read_text().replace("[food]", "[other]"))
    assert classifier.is_stale()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("rain", "a.txt:1 has no label"),
        ("[sport]\ngoal", "a.txt:1 has the label “sport”"),
        ("[food]\nsoup\n[other]\nSoup", "a.txt:4 repeats the example at a.txt:2"),
        ("# nothing yet", "holds no examples"),
    ],
)
def test_a_faulty_corpus_is_refused_with_the_line(tmp_path, content, complaint):
    (tmp_path / "a.txt").write_text(content)
    with pytest.raises(ValueError, match=complaint):
        read_corpus(tmp_path, LABELS)
