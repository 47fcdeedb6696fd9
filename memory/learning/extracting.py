"""What does this message say about the user? The model words it, and code drops what the message does not hold."""

from memory.asking import TEXT, Asker, Question, one_line, texts_in
from memory.learning.quotes import is_held_by
from text.clauses import GAP

MOST_NOTES = 4

QUESTION = Question(
    "Write down what the student's message reveals about their own life, tastes, plans or people, or how they want "
    "replies from now on. Each note is one short, correct sentence in the first person, in the language of the "
    "message, and says one thing. Keep their names and words for time. Leave out what they ask for now. Never answer "
    "the message, and add nothing. If it reveals nothing lasting, write no notes.",
    {"notes": {"type": "array", "items": TEXT, "maxItems": MOST_NOTES}},
    [
        ("heyy names tobi, doing a level geography n i dont get longshore drift, help", {"notes": ["My name is Tobi.", "I am doing A-level geography."]}),
        ("whats a good present for my gran, shes mad about orchids", {"notes": ["My gran is mad about orchids."]}),
        ("vivo en Cuenca y los martes doy clases de guitarra, ¿cómo organizo el estudio?", {"notes": ["Vivo en Cuenca.", "Doy clases de guitarra los martes."]}),
        ("can u stop using so many bullet points when u answer me", {"notes": ["I want fewer bullet points in replies."]}),
        ("a cyclist and i leave at noon, i go 12 km/h, when do we meet", {"notes": []}),
        ("That's a fair point. I used to adore Sibelius, but he doesn't do much for me now.", {"notes": ["I no longer like Sibelius."]}),
        ("Assistant: What do you do at weekends?\nStudent: mostly fencing tbh", {"notes": ["I do fencing at weekends."]}),
        ("hab übermorgen meine mündliche Prüfung in Latein, frag mich bitte ab", {"notes": ["Ich habe übermorgen meine mündliche Prüfung in Latein."]}),
        ("packed in the paper round, im at a garden centre now so how do i name plants in latin", {"notes": ["I no longer do a paper round.", "I now work at a garden centre."]}),
        ("jpeux pas manger de gluten, t'as une idée de goûter ?", {"notes": ["Je ne peux pas manger de gluten."]}),
        ("我姐姐在青岛当护士，英语里护士怎么说", {"notes": ["我姐姐在青岛当护士。"]}),
    ],
    most_tokens=120,
)  # fmt: skip


def as_exchange(message: str, asked: str) -> str:
    """`asked` is the assistant's question that the message answers, if any."""
    return f"Assistant: {one_line(asked)}\nStudent: {one_line(message)}" if asked else one_line(message)


def notes_in(asker: Asker, message: str, asked: str = "") -> list[str]:
    written = texts_in(asker.ask(QUESTION, as_exchange(message, asked)).get("notes"))
    held = [note for note in written if GAP not in note and is_held_by(note, f"{asked} {message}")]
    return list(dict.fromkeys(held))[:MOST_NOTES]
