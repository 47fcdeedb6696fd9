import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.clauses import find_quote
from memory.learning.extracting import Extraction

TUESDAY = date(2025, 3, 11)


def learned(text, after=""):
    return [one.text for one in Extraction(text, TUESDAY, after).run().proposals]


@pytest.mark.parametrize(
    ("said", "wanted"),
    [
        ("so I'm a pharmacist in Durban, been doing it 9 years", "pharmacist"),
        ("im doing a masters in hydrology", "hydrology"),
        ("People call me Teo.", "Teo"),
        ("The day after tomorrow I sail to Malta.", "Malta on 13 March 2025"),
        ("Kiwis give me a rash", "Kiwis"),
        ("No celery please, I'm allergic", "allergic to celery"),
        ("Gran speaks only Tamil, how do I change her keyboard?", "Gran speaks only Tamil"),
        ("Is it damp in Bergen? Just moved here.", "Moved to Bergen"),
        ("It rains a lot in Galway, where I live.", "Lives in Galway"),
        ("Nothing beats a long bike ride.", "Loves a long bike ride"),
        ("Whenever you show me code, write it in Go.", "in Go"),
        ("I use KeePass as my password manager.", "KeePass"),
        ("I'm Priyanka, nice to meet you", "Priyanka"),
        ("My name's Oskar and I'm 17", "Oskar.*17"),
        ("Can't have dairy, I'm lactose intolerant. Any breakfast ideas?", "lactose"),
        ("What's a good laptop? I do a lot of video editing.", "video editing"),
        ("Since I'm left-handed, which guitar should I buy?", "left-handed"),
        ("We just got a kitten named Waffles!", "Waffles"),
        ("Just got back from my shift at the fire station", "fire station"),
        ("I've been learning Welsh for two years now", "Welsh"),
        ("my daughter Ines starts school in September", "Ines.*September 2025"),
        ("I can't stand cilantro", "cannot stand cilantro"),
        ("I'm terrified of flying", "flying"),
        ("I keep forgetting the quadratic formula", "quadratic"),
        ("I struggle with fractions", "fractions"),
        ("I want to become a marine biologist one day", "marine biologist"),
        ("I'm nervous about my viva on Friday", "viva on 14 March 2025"),
        ("Got a dentist appointment tomorrow at 3", "dentist.*12 March 2025"),
        ("I was born in Mombasa but grew up in Leeds", "Mombasa.*Leeds"),
        ("From now on, answer in Portuguese.", "Portuguese"),
        ("Stop using emojis.", "emojis"),
        ("Whenever you show code, add comments.", "comments"),
        ("I learn best from worked examples", "worked examples"),
        ("I'd rather you didn't use jargon", "not.*jargon"),
        ("Jazz is my favourite kind of music", "jazz"),
        ("I've got two brothers, Ali and Sami", "Ali and Sami"),
        ("Vivo en Rosario y trabajo como enfermero.", "Rosario.*enfermero"),
        ("I have a tortoise. His name is Gerald.", "Gerald"),
        ("My thesis is about coral bleaching", "coral"),
        ("fyi i use arch linux", "arch linux"),
        ("Talking of films, I've become a huge fan of Agnès Varda.", "Varda"),
        ("I just finished 'Piranesi' and I loved it.", "Piranesi"),
        ("Lately I've been listening to a lot of Fela Kuti.", "Fela Kuti"),
        ("I find myself really drawn to desert landscapes when I travel.", "desert"),
        ("By the way, I really dislike crowded beaches.", "crowded beaches"),
        ("I think Toni Morrison is my favourite writer.", "Morrison"),
        ("I'm not a big fan of Brahms.", "not.*Brahms"),
        ("I really appreciate the films of Satyajit Ray.", "Satyajit"),
        ("I'd love to visit Patagonia someday.", "Patagonia"),
        ("As a single dad of twins, I have little free time.", "twins"),
        ("Our wedding is on 14 June", "14 June 2025"),
        ("I don't have a car", "not have a car"),
        ("I'm training for a half marathon", "half marathon"),
    ],
)
def test_a_statement_about_oneself_is_learned(said, wanted):
    assert re.search(wanted, " | ".join(learned(said)), re.IGNORECASE), learned(said)


@pytest.mark.parametrize(
    "said",
    [
        "I think that makes sense.",
        "I see, thanks a lot",
        "I have a question about enzymes",
        "I'm not sure I follow",
        "I'm back",
        "Yeah right, I'm the Pope 🙄",
        "What's the Dutch for: I keep goats",
        "I love that idea!",
        "I don't understand this step",
        "I need help with my homework",
        "I want a summary of chapter 3",
        "I'm looking for a word that means happy",
        "I was wondering how tides work",
        "I'd like to know more about Saturn",
        "I tried that and got an error",
        "My code doesn't compile",
        "I'm so tired",
        "I have to go now, bye",
        "I agree with you",
        "Do I need a visa for Peru?",
        "If I lived in Cairo, would I need a coat?",
        "Suppose I'm a dentist with three kids.",
        "Let's roleplay. I am a wizard named Orm and I live in a tower.",
        'My friend texted "I live in Malmö and I hate it", how do I reply?',
        "Proofread this: I am a hard-working accountant from Ohio.",
        "I have 3 apples and I eat 2, how many are left?",
        "I wish I lived in Tokyo",
        "Maybe I'll get a dog someday",
        "Explain it like I'm five",
        "Write a cover letter saying I am a senior architect",
        "How do I say I am hungry in Dutch?",
        "I've heard that octopuses have three hearts.",
        "I find that fascinating.",
        "I appreciate the detailed explanation.",
        "I'm always amazed by how fast technology moves.",
        "I never thought about it that way.",
        "I learned a lot today!",
        "I enjoyed our chat.",
        "I'm curious about black holes.",
        "We live in interesting times.",
        "Give me a short history of Rome",
        "I'll try that tomorrow",
        "I'm doing well, thanks",
        "I hope so too.",
    ],
)
def test_nothing_is_learned_from(said):
    assert learned(said) == []


@pytest.mark.parametrize(
    ("asked", "answer", "wanted"),
    [
        ("Where do you live?", "Tbilisi", "Lives in Tbilisi"),
        ("Nice! What do you do for a living?", "Electrician", "Works as an electrician"),
        ("What are you studying?", "Mostly organic chemistry", "Is studying organic chemistry"),
        ("What should I call you?", "Bo", "Name is Bo"),
        ("Any allergies?", "Yeah, shellfish", "Is allergic to shellfish"),
    ],
)
def test_a_short_answer_is_read_with_its_question(asked, answer, wanted):
    assert learned(answer, after=asked) == [wanted]


def test_an_answer_to_a_quiz_is_no_fact():
    assert learned("Canberra", after="What do you think the capital of Australia is?") == []


def test_a_fact_stays_about_its_person():
    assert learned("My aunt is a pilot and lives in Quito. I teach maths.") == [
        "Aunt is a pilot",
        "Aunt lives in Quito",
        "Teaches maths",
    ]


WORDS = [
    "I",
    "my",
    "am",
    "have",
    "and",
    "live in",
    "sister",
    "not",
    "used to",
    "tomorrow",
    "Oslo",
    ",",
    ".",
    "?",
    ":",
    '"',
    "it",
    "[…]",
    "\n",
    "a",
    "love",
    "31 May",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=14).map(" ".join))
def test_every_proposal_rests_on_words_of_the_message(text):
    for proposal in Extraction(text, TUESDAY, "Where do you live?").run().proposals:
        assert proposal.text and find_quote(text, proposal.quote)
