"""What does this message say about the user? The model words it, and code drops what the message does not hold."""

from common.asking import TEXT, Asker, Question, one_line, texts_in
from memory.learning.quotes import is_held_by
from text.clauses import GAP

MOST_NOTES = 4

# Naming a subject first makes a small model pick facts out, where it would otherwise copy the message.
QUESTION = Question(
    "You fill in a student's profile from their message. List only lasting, real facts: name, age, home, studies, job, "
    "people, pets, hobbies, tastes, diet, health, plans, and wishes for all replies. Give each as its subject, a colon, "
    "and one short, plain, correct sentence as the student would write it, in the language of the message. It must make "
    "sense alone, months later. Keep their names and words for time. Name what has ended. Leave out greetings, "
    "apologies, feelings, exercises, fiction and what they ask for now. Never answer the message, and add nothing.",
    {"facts": {"type": "array", "items": TEXT, "maxItems": MOST_NOTES}},
    [
        ("Message: heyy names tobi, doing a level geography, can u explain longshore drift", {"facts": ["name: My name is Tobi.", "studies: I am doing A-level geography."]}),
        ("Message: my gran is mad about orchids and wont stop asking me about them, how do i explain pollination", {"facts": ["people: My gran loves orchids."]}),
        ("Message: buenas!! vivo en Cuenca y los martes doy clases de guitarra, ¿cómo organizo el estudio?", {"facts": ["home: Vivo en Cuenca.", "job: Doy clases de guitarra los martes."]}),
        ("Message: can u stop using so many bullet points when u answer me", {"facts": ["wish: Use fewer bullet points in your replies."]}),
        ("Message: diary entry as a soldier: I am Wilf, I am 19 and I miss my farm. any good?", {"facts": []}),
        ("Message: oh the recital got pushed back, its on the 9th of May now and i havent even started", {"facts": ["plan: My recital is on the 9th of May."]}),
        ("Message: ciao sono Duilio, scusa il ritardo, il mio gatto Nerone dormiva sul libro", {"facts": ["name: Mi chiamo Duilio.", "pet: Ho un gatto che si chiama Nerone."]}),
        ("Message: That's a fair point. Come to think of it, Sibelius doesn't do much for me now, and I'm getting into Ravel.", {"facts": ["taste: I no longer like Sibelius.", "taste: I like Ravel."]}),
        ("You asked: What do you do at weekends?\nMessage: mostly fencing tbh", {"facts": ["hobby: I do fencing at weekends."]}),
        ("Message: i measured 20 ml of acid and i stirred it, then i got 14 degrees. is my method ok", {"facts": []}),
        ("Message: hab übermorgen meine mündliche Prüfung in Latein, frag mich bitte ab", {"facts": ["plan: Ich habe übermorgen meine mündliche Prüfung in Latein."]}),
        ("Message: On that note, my habits have shifted. I was once very fond of Gothic novels, but these days I'm pulled towards Persian poetry.", {"facts": ["taste: I no longer like Gothic novels.", "taste: I like Persian poetry."]}),
        ("Message: always end with a question for me pls", {"facts": ["wish: Always end your replies with a question."]}),
        ("Message: weird to think im in year 10 now. plan my week but not mondays, thats when im on the till at the garden centre", {"facts": ["studies: I am in year 10.", "job: I work at a garden centre on Mondays."]}),
        ("Message: t'as une idée de goûter ? sans gluten par contre, jpeux pas", {"facts": ["diet: Je ne peux pas manger de gluten."]}),
        ("Message: im priya, sorry to bother. could you help me with surds", {"facts": ["name: My name is Priya."]}),
        ("Message: In future, please show me the formula before anything else.", {"facts": ["wish: Show me the formula first."]}),
        ("Message: My neighbour Ruth keeps hens. I'd rather have ducks.", {"facts": ["people: My neighbour Ruth keeps hens.", "taste: I would rather have ducks."]}),
        ("Message: How odd! I believed I loved Sudoku, and it turns out I don't now; it's far too fiddly.", {"facts": ["taste: I no longer like Sudoku."]}),
        ("Message: a partir de agora me avisa sempre que eu errar um acento, senão não aprendo", {"facts": ["wish: Avisa-me sempre que eu errar um acento."]}),
        ("Message: 我姐姐在青岛当护士，英语里护士怎么说", {"facts": ["people: 我姐姐在青岛当护士。"]}),
    ],
    most_tokens=130,
)  # fmt: skip


def as_exchange(message: str, asked: str) -> str:
    """`asked` is the assistant's question that the message answers, if any."""
    said = f"Message: {one_line(message)}"
    return f"You asked: {one_line(asked)}\n{said}" if asked else said


def notes_in(asker: Asker, message: str, asked: str = "") -> list[str]:
    facts = texts_in(asker.ask(QUESTION, as_exchange(message, asked)).get("facts"))
    written = [fact.split(": ", 1)[-1] for fact in facts]
    held = [note for note in written if GAP not in note and is_held_by(note, f"{asked} {message}")]
    return list(dict.fromkeys(held))[:MOST_NOTES]
