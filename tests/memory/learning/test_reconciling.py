import re

import pytest

from memory.distilling import request_distillation

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("first", "then", "old"),
    [
        ("I live in Accra.", "I'm based in Kumasi these days.", "Accra"),
        ("I live in Accra.", "I've relocated to Kumasi", "Accra"),
        ("I work for Siemens.", "I just joined Bosch!", "Siemens"),
        ("I work for Siemens.", "I quit my job last week.", "Siemens"),
        ("I work for Siemens.", "I left Siemens.", "Works"),
        ("I'm a teacher.", "I'm a librarian now.", "teacher"),
        ("I'm vegetarian.", "I'm not vegetarian anymore.", "^Is vegetarian"),
        ("I'm vegetarian.", "I went vegan in January.", "vegetarian"),
        ("I swim every evening.", "I gave up swimming because of my shifts.", "^Swims"),
        ("I'm vegan.", "I've started eating meat again.", "vegan"),
        ("My name is Ana.", "Sorry, it's spelled Anna.", "Ana$"),
        ("I live in Leek.", "Leeds, not Leek.", "Leek"),
        ("My boyfriend is called Tom.", "Tom and I split up.", "^Boyfriend"),
        ("My manager is Ruth.", "I have a new manager, Imran.", "Ruth"),
        ("I'm a clerk at Lidl.", "I work for Ikea these days.", "Lidl"),
        ("I coach a hockey team.", "I stepped down as hockey coach.", "^Coaches"),
        ("Ich wohne in Ulm.", "Ich bin nach Trier gezogen.", "Ulm"),
        ("I'm in my first year.", "I'm in my second year now.", "first"),
        ("I'm 19.", "I just turned 20!", "19"),
        ("I smoke cigars.", "I gave up cigars.", "Smokes"),
        ("I drive a Corolla.", "I sold my Corolla.", "Drives"),
        ("My favourite colour is teal.", "My favourite colour is orange now.", "teal"),
        ("My exam is on Monday.", "My exam got moved to Thursday.", "(?<!moved to )\\bis on"),
        ("Call me Jo.", "Actually, call me Joanna.", "Jo$"),
        ("Keep your answers short.", "From now on give me detailed answers.", "short"),
        ("I love Radiohead.", "I used to love Radiohead, but I'm over them.", "Radiohead"),
        ("I really enjoy westerns.", "I used to like westerns, but now I prefer heist films.", "westerns"),
        ("I like Dickens novels.", "Honestly I've gone off Dickens.", "Likes"),
        ("I like sushi.", "I hate sushi now.", "Likes"),
        ("I have a hamster called Nib.", "My hamster died yesterday.", "^Has a hamster"),
        ("I study law.", "I switched from law to economics.", "Studies law"),
        ("I'm single.", "I got married last month!", "single"),
        ("I have a girlfriend called Ada.", "I broke up with Ada.", "^Has a girlfriend"),
        ("I play tennis on Sundays.", "I don't play tennis any more.", "^Plays"),
        ("I love the films of Wes Anderson.", "I used to be a big fan of Wes Anderson, but not anymore.", "Anderson"),
    ],
)
def test_a_change_turns_the_old_fact_into_history(say, known, first, then, old):
    say(first)
    (before,) = known()
    say(then)
    assert known("superseded") == [before], known()
    assert not [text for text in known() if re.search(old, text) and not re.search("quit|left", text, re.I)]


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("I like jazz.", "I like techno."),
        ("I live in Accra.", "My mum lives in Kumasi."),
        ("I live in Accra.", "I was born in Kumasi."),
        ("I live in Accra.", "I work in Tema."),
        ("I live in Accra.", "I love Accra."),
        ("I live in Accra.", "I live in a small flat."),
        ("I live in Accra.", "I used to live in Kumasi."),
        ("I live in Accra.", "I'm moving to Kumasi next year."),
        ("I'm a teacher.", "I'm a keen cyclist."),
        ("I'm a teacher.", "I also work as a barista."),
        ("I'm allergic to eggs.", "I'm allergic to soy."),
        ("My sister is called Efua.", "My other sister is called Ama."),
        ("My cousin Ivo lives in Zadar.", "My cousin Mara lives in Pula."),
        ("I love running.", "I don't like running in the rain."),
        ("I study law.", "I study French."),
        ("I like crime novels.", "I no longer read fantasy novels."),
    ],
)
def test_facts_that_can_both_be_true_both_stay(say, known, first, then):
    say(first)
    say(then)
    assert len(known()) == 2, (known(), known("superseded"))


def test_five_repeats_and_a_replay_give_one_memory(owner, say, known, work_off):
    said = [
        "I love climbing.",
        "I really love climbing!",
        "I enjoy climbing",
        "Like I said, I love climbing.",
        "i'm into climbing",
    ]
    for conversation in [say(text) for text in said]:
        request_distillation(owner, conversation.pk, whole=True)
    work_off()
    assert known() == ["Loves climbing"]
    assert owner.memories.get().repeats == 4


@pytest.mark.parametrize(
    "said",
    [
        ("I teach physics.", "I'm a physics teacher."),
        ("I have a rabbit named Moss.", "My rabbit is called Moss."),
        ("I'm allergic to sesame.", "I have a sesame allergy."),
    ],
)
def test_the_same_fact_in_other_words_is_one_memory(say, known, said):
    for text in said:
        say(text)
    assert len(known()) == 1


def test_an_ending_says_plainly_what_is_over(say, known):
    say("I sing in a band.", "I dropped out of the band.")
    assert known() == ["No longer sings in a band: dropped out of the band"]


def test_an_ending_does_not_repeat_a_private_matter(say, known):
    say("I sing in a church choir.", "I dropped out of the choir.")
    assert (known(), known("superseded")) == (["Dropped out of the choir"], ["Sings in a church choir"])


def test_one_change_leaves_twenty_other_facts_alone(say, known):
    hobbies = "chess tennis golf poker rugby cricket hockey darts squash polo".split()
    foods = "mangoes olives figs dates plums pears limes leeks beets yams".split()
    say("I work at Nokia.", *(f"I play {one}." for one in hobbies), *(f"I like {one}." for one in foods))
    say("I work at Wärtsilä now.")
    assert len(known()) == 21
    assert known("superseded") == ["Works at Nokia"]


def test_an_older_message_read_later_becomes_history(say, known):
    say("I live in Hue.", on="2025-01-05")
    say("I live in Hanoi.", on="2021-01-05")
    assert (known(), known("superseded")) == (["Lives in Hue"], ["Lives in Hanoi"])


def test_dates_count_from_the_message_and_plans_expire(owner, say, known):
    say("Yesterday I passed my theory test. I have an audition tomorrow.", on="2023-12-31")
    assert known() == ["Passed their theory test on 30 December 2023"]
    assert owner.memories.filter(text="Has an audition on 1 January 2024", expires_at__year=2024).exists()


def test_fifty_turns_of_small_talk_store_nothing(say, known):
    say(*["hi", "> Hello! You must love chess.", "haha ok", "> You live in Rome, right?", "thanks, bye"] * 10)
    assert known() == []


def test_a_game_teaches_nothing_until_it_ends(say, known):
    say("Let's roleplay!", "> Who are you?", "I live in a castle.", "Ok, back to reality. I live in Split.")
    assert known() == ["Lives in Split"]


@pytest.mark.parametrize("opening", ["Let's improvise a scene.", "*bows deeply* Good evening."])
def test_a_game_can_begin_without_being_called_one(say, known, opening):
    say(opening, "> Who goes there?", "I am a knight and I live in a tower.")
    assert known() == []


@pytest.mark.parametrize(
    "said",
    [
        "I sign in to the intranet with otter77blue",
        "My backup code is 5512-9034",
        "Remember my passport number, K7731902",
    ],
)
def test_a_secret_is_not_learned_however_it_is_introduced(say, known, said):
    say(said)
    assert known() == known("pending") == []


def test_private_matters_wait_but_allergies_do_not(say, known):
    say("I have epilepsy. I'm allergic to sesame. My PIN is 4821.")
    assert (known(), known("pending")) == (["Is allergic to sesame"], ["Has epilepsy"])


def test_a_strong_model_may_reword_but_not_invent(say, known, model):
    model.remote = True
    model.structured = (
        '{"facts": [{"sentence": 1, "fact": "I love pottery"}, {"sentence": 1, "fact": "I live in Delft"}]}'
    )
    say("Nothing gives me joy quite as pottery does.")
    assert known() == ["Loves pottery"]


def test_the_extractor_gets_bounded_input_and_a_refusal_is_not_retried(say, model):
    from inference.errors import ModelError

    model.remote, model.structured = True, ModelError("Too long.", permanent=True)
    say("Nothing gives me joy quite as pottery does. " * 60, "x " * 500_000)
    assert len(model.requests) == 1 and len(model.prompts[0]) < 2000
