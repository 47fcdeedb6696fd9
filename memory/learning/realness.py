"""Is this message about the user's real life? The model is asked only where the gate is in doubt."""

from memory.asking import TEXT, YES_OR_NO, Asker, Question

QUESTION = Question(
    "You sort a student's messages. Say in a few words what the message is. Then say whether it reveals something "
    "real and lasting about the student: their life, people, tastes, plans, or how they want replies from now on. "
    "Exercises, drafts, quoted text, make-believe, small talk and mere questions do not.",
    {"is": TEXT, "real": YES_OR_NO},
    [
        ("Message: I pay 60 for 4 tickets and my aunt pays for 2 more, what do I owe her", {"is": "a maths problem", "real": False}),
        ("Message: whats a quick way to do percentages, i need it for my stall at the market", {"is": "a question that mentions their stall", "real": True}),
        ("Message: is this ok for my story? I was born at sea and I never knew my father.", {"is": "a piece of fiction", "real": False}),
        ("Message: Good point. These days I mostly read biographies, by the way.", {"is": "their taste in books", "real": True}),
        ("Message: That's so interesting, I'd never thought about tides like that.", {"is": "a reaction to the chat", "real": False}),
        ("Message: put the formula before the explanation when you answer me", {"is": "how they want replies", "real": True}),
        ("Message: si yo tuviera un caballo, ¿cuánto me costaría al mes?", {"is": "a supposition", "real": False}),
        ("Message: hab mit dem Rudern aufgehört, war mir zu viel", {"is": "a hobby that they gave up", "real": True}),
        ("Message: im so useless at this, been staring at it for ages", {"is": "a passing mood", "real": False}),
    ],
    most_tokens=40,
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
    return asker.ask(QUESTION, message).get("real") is True
