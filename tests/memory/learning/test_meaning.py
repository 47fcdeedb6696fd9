"""With the real embedder, on messages that are not among its examples (model-written and model-labelled)."""

import pytest

pytestmark = [pytest.mark.real_models, pytest.mark.django_db]

LASTING = {
    "Beekeeping is how I unwind most weekends": "Beekeeping",
    "Flatmate of mine, Oona, plays the bassoon": "bassoon",
    "Goat farmer from Umbria, third generation": "Umbria",
}
PASSING = [
    "The Danube flows through ten countries",
    "That second example made more sense to me",
    "Three causes of the French Revolution",
    "Got it, onwards to the next chapter",
]


def test_what_the_grammar_passes_over_is_judged_by_its_meaning(builtin_server, monkeypatch, say, known):
    monkeypatch.setattr("tests.scripted.no_embedder", builtin_server.embedder)
    say(*PASSING)
    assert known() == []
    say(*LASTING)
    assert [word for word in LASTING.values() if word not in " ".join(known())] == []


def test_a_wish_to_forget_is_told_from_talk_of_forgetting(builtin_server, monkeypatch, say, known):
    monkeypatch.setattr("tests.scripted.no_embedder", builtin_server.embedder)
    say("I play the harp.", "How do I stop forgetting my harp pieces?", "Delete the sentence about the harp")
    assert known() == ["Plays the harp"]
    say("The harp should not be in your memory.")
    assert known() == []
