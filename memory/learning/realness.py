"""Is this message about the user's real life? The model is asked only where the gate is in doubt."""

from common.asking import YES_OR_NO, Asker, Question

REAL = "own life"
QUESTION = Question(
    f'You sort a student\'s messages. Answer "{REAL}" if any part of the message, even an aside to a question, tells '
    "something true and lasting about the student: their life, people, tastes, plans, or how they want replies from "
    "now on. Otherwise say what it is. In an exercise, a draft, a story or a quotation, the words are not about them.",
    {"is": {"type": "string", "enum": [REAL, "exercise", "draft or story", "quotation", "supposition", "only talk"]}},
    [
        ("Message: I pay 60 for 4 tickets and my aunt pays for 2 more, what do I owe her", {"is": "exercise"}),
        ("Message: whats a quick way to do percentages, i need it for my stall at the market", {"is": REAL}),
        ("Message: is this ok for my story? I was born at sea and I never knew my father.", {"is": "draft or story"}),
        ("Message: All this about bridges puts me in mind of Calvino, whose novels I adore; every page is so inventive. Do you know them?", {"is": REAL}),
        ("Message: I have an eye test on Monday.", {"is": REAL}),
        ("Message: That's so interesting, I'd never thought about tides like that.", {"is": "only talk"}),
        ("Message: put the formula before the explanation when you answer me", {"is": REAL}),
        ("Message: si yo tuviera un caballo, ¿cuánto me costaría al mes?", {"is": "supposition"}),
        ("Message: That's a helpful way to see it. How would a machine like you weigh such things?", {"is": "only talk"}),
        ("Message: being a night porter i only get mornings free, so what is the fastest way to learn the tenses", {"is": REAL}),
        ("Message: for the debate, sharpen this: I am certain that cars must go. I have never owned one.", {"is": "draft or story"}),
        ("Message: hab mit dem Rudern aufgehört, war mir zu viel", {"is": REAL}),
        ("Message: The chemistry of it is remarkable. Still, baking has lost its charm for me, and my weekends now go to the garden.", {"is": REAL}),
        ("Message: mets au passé : j'habite à Lille avec ma sœur", {"is": "exercise"}),
        ("Message: songs stick in my head far better than lists do. how does the heart work", {"is": REAL}),
        ("Message: a customer wrote, I am a widower with two dogs. how should i reply", {"is": "quotation"}),
        ("Message: im terrified of wasps", {"is": REAL}),
        ("Message: i heated the wire and then i measured it twice, is that a fair test", {"is": "exercise"}),
        ("Message: im doing a diploma in plumbing, how do i work out flow rate", {"is": REAL}),
        ("Message: you be the innkeeper. I am a knight from the north and I need a bed", {"is": "draft or story"}),
        ("Message: im so useless at this, been staring at it for ages. when is the deadline for loans", {"is": "only talk"}),
        ("Message: ugh ok. my stepdad was a sailor so he kinda showed me this, whats a bearing again", {"is": REAL}),
    ],
    most_tokens=16,
)  # fmt: skip
ASKS_TO_KEEP = Question(
    "Say whether the student's message asks you to store a piece of information for later chats.",
    {"store": YES_OR_NO},
    [
        ("make a note that my tutor comes on fridays", {"store": True}),
        ("any tricks to remember the cranial nerves", {"store": False}),
        ("remember to round it to 2 decimals, whats 7/3", {"store": False}),
        ("merk dir bitte, dass ich Linkshänder bin", {"store": True}),
        ("my room is on the top floor", {"store": False}),
    ],
    most_tokens=12,
)


def asks_to_keep(asker: Asker, message: str) -> bool:
    """Such a message passes the gate, whatever it is about."""
    return asker.ask(ASKS_TO_KEEP, message).get("store") is True


def is_real(asker: Asker, message: str) -> bool:
    return asker.ask(QUESTION, message).get("is") == REAL
