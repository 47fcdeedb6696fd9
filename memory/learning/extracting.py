"""What does this message say about the user? The model words it, and code drops what the message does not hold."""

from memory.asking import TEXT, Asker, Question, one_line, texts_in
from memory.learning.quotes import is_held_by
from text.clauses import GAP

MOST_NOTES = 4

QUESTION = Question(
    "Write down what the student's message reveals about their own life, tastes, plans or people, or how they want "
    "replies from now on. Write in the student's voice and language. Each note is one short, correct sentence that "
    "says one thing and makes sense alone, months later. Keep their names and words for time. Leave out greetings, "
    "feelings and what they ask for now. Never answer the message, and add nothing.",
    {"notes": {"type": "array", "items": TEXT, "maxItems": MOST_NOTES}},
    [
        ("Student: heyy names tobi, doing a level geography, can u explain longshore drift", {"notes": ["My name is Tobi.", "I am doing A-level geography."]}),
        ("Student: whats a good present for my gran, shes mad about orchids", {"notes": ["My gran is mad about orchids."]}),
        ("Student: vivo en Cuenca y los martes doy clases de guitarra, ¿cómo organizo el estudio?", {"notes": ["Vivo en Cuenca.", "Doy clases de guitarra los martes."]}),
        ("Student: can u stop using so many bullet points when u answer me", {"notes": ["Use fewer bullet points when you answer me."]}),
        ("Student: a cyclist and i leave at noon, i go 12 km/h, when do we meet", {"notes": []}),
        ("Student: oh the recital got pushed back, its on the 9th of May now so i cant come then", {"notes": ["My recital is now on the 9th of May."]}),
        ("Student: ciao sono Duilio, faccio il liceo classico", {"notes": ["Mi chiamo Duilio.", "Faccio il liceo classico."]}),
        ("Student: That's a fair point. Come to think of it, Sibelius doesn't do much for me now, and I'm getting into Ravel.", {"notes": ["I no longer like Sibelius.", "I like Ravel."]}),
        ("Assistant: What do you do at weekends?\nStudent: mostly fencing tbh", {"notes": ["I do fencing at weekends."]}),
        ("Student: hab übermorgen meine mündliche Prüfung in Latein, frag mich bitte ab", {"notes": ["Ich habe übermorgen meine mündliche Prüfung in Latein."]}),
        ("Student: always end with a question for me pls", {"notes": ["Always end with a question for me."]}),
        ("Student: packed in the paper round, im at a garden centre now so how do i name plants in latin", {"notes": ["I no longer do a paper round.", "I now work at a garden centre."]}),
        ("Student: jpeux pas manger de gluten, t'as une idée de goûter ?", {"notes": ["Je ne peux pas manger de gluten."]}),
        ("Student: im priya. could you help me with surds", {"notes": ["My name is Priya."]}),
        ("Student: 我姐姐在青岛当护士，英语里护士怎么说", {"notes": ["我姐姐在青岛当护士。"]}),
    ],
    most_tokens=120,
)  # fmt: skip


def as_exchange(message: str, asked: str) -> str:
    """`asked` is the assistant's question that the message answers, if any."""
    said = f"Student: {one_line(message)}"
    return f"Assistant: {one_line(asked)}\n{said}" if asked else said


def notes_in(asker: Asker, message: str, asked: str = "") -> list[str]:
    written = texts_in(asker.ask(QUESTION, as_exchange(message, asked)).get("notes"))
    held = [note for note in written if GAP not in note and is_held_by(note, f"{asked} {message}")]
    return list(dict.fromkeys(held))[:MOST_NOTES]
