"""What a message wants from the library, judged from its words alone so that it costs no model call."""

import re
from collections.abc import Sequence

from inference.chat import ChatMessage
from rag.answering.words import asks, content_terms, content_words, words

LONGEST_QUERY = 600


def _any_of(listed: str) -> str:
    return "|".join(pattern.strip() for pattern in listed.split(","))


_PLEASANTRIES = _any_of(
    r"""hi+, hey+, hello+, hiya, yo, there, good (?:morning|afternoon|evening|night|day), morning, how are you(?: doing)?,
    how(?:'s| is) (?:it going|your day|life), what'?s up, who are you, what(?:'s| is) your name, what can you do,
    are you (?:there|an? (?:ai|bot|robot|human|person)), nice to meet you, thanks?(?: you)?, thx, ty, cheers, many,
    (?:so|very) much, a lot, for (?:the|your|that) \w+, for \w+ing, that(?:'s| is| was)?, it, very, really, so, helps?, helped,
    helpful, makes sense, ok(?:ay)?, all ?right, cool, nice, great, good, fine, perfect, awesome, wow, interesting,
    got it, i see, understood, sure, yes, yeah, yep, no, nope, never ?mind, sorry, please, lol, ha(?:ha)+, hm+, oh, ah,
    bye, goodbye, see (?:you|ya), later, tomorrow, today, again, and you, i'?m, i am,
    hallo, guten (?:morgen|tag|abend), danke(?: schön| sehr)?, vielen dank, tschüss, wie geht(?:'?s| es)(?: dir| ihnen)?,
    bonjour, bonsoir, salut, merci(?: beaucoup)?, ça va, au revoir, hola, buen[oa]s (?:días|tardes|noches),
    (?:muchas )?gracias, adiós, qué tal, cómo estás, olá, obrigad[oa], tudo bem, ciao, grazie, buongiorno, bedankt,
    cześć, dziękuję, merhaba, teşekkürler, nasılsın, привет, здравствуйте, спасибо, пока, как дела, γεια(?: σου| σας)?,
    ευχαριστώ, مرحبا, شكرا, السلام عليكم, नमस्ते, धन्यवाद, xin chào, cảm ơn, สวัสดี(?:ครับ|ค่ะ)?, ขอบคุณ(?:ครับ|ค่ะ)?,
    你好吗?, 您好, 谢谢你?, 再见, 好的, こんにちは, ありがとう(?:ございます)?, 안녕하세요, 감사합니다"""
)
_PLEASANTRY = re.compile(rf"(?<!\w)(?:{_PLEASANTRIES})(?!\w)")
_ABOUT_ONESELF = re.compile(
    r"(?<!\w)(?:i|my|we|our|ich|mein\w*|je|j'\w+|mon|yo|mi|soy|vivo|eu|meu|minha|я|меня|мо[йяи])(?!\w)|^(?:我|私|僕)"
)
_WANTS_HELP = re.compile(
    r"\b(?:wonder\w*|understand|confus\w+|stuck|curious|unsure|not sure|(?:want|need|like) to (?:know|learn)|need help"
    r"|looking for|lost|forgot|(?:tell|show|give|help|teach|remind) me|explain|describe|define|compare|summari[sz]e)\b"
)
_MAKES_SOMETHING = re.compile(
    r"\W*(?:(?:please|can you|could you) )*(?:write|draft|compose|translate|rewrite|imagine|pretend|invent|count"
    r"|tell me a (?:joke|story))\b"
)
_SUMMARY = re.compile(
    r"\b(?:summari[sz]\w+|summary|sum (?:\w+ )?up|tl;? ?dr|recap|gist|overview|outline"
    r"|(?:main|key) (?:points|ideas|takeaways|themes)|what(?:'s| is) (?:this|the|that|it)(?: \w+)? about"
    r"|zusammenfass\w+|fass\w* (?=.*zusammen)|zusammen$|résum\w+|resum(?:en|o|ir|a)|resume(?= (?:est|el|la|o)\w*)"
    r"|riassu\w+|samenvat\w+|streść|podsumuj|özet\w*|кратко|резюм\w+|перескаж\w+|περίληψη|لخص|ملخص|tóm tắt)\b"
    r"|सारांश|สรุป|总结|總結|概括|摘要|要約|まとめて|요약"
)
_DOCUMENT_WORDS = _any_of(
    """files?, documents?, docs?, pdf, attachments?, attached, upload(?:ed)?, papers?, articles?, essays?, texts?, notes,
    reports?, chapters?, books?, slides, drafts?, letter, datei, dokument\\w*, documento, fichier, archivo, texte, texto,
    документ\\w*, файл\\w*"""
)
_NAMES_DOCUMENT = re.compile(rf"\b(?:{_DOCUMENT_WORDS})\b|文件|文档|文章|文書")
_SUMMARY_FILLER = re.compile(
    rf"\b(?:(?:{_DOCUMENT_WORDS})(?! \d)|short|brief(?:ly)?|quick(?:ly)?|whole|entire|write|bullets?|points?|sentences?"
    r"|paragraphs?|words|in (?:\d+|one|two|three|five|a few)|dies\w*|bitte|ce|cette|est[eao])\b|文件|文档|文章|文書"
    r"|这[个份篇]?|一下|请"
)
_EXPLANATION = re.compile(
    r"\b(?:explain\w*|describe|discuss|compare|contrast|elaborate|teach|(?:tell|walk) me (?:more|about|through)|understand"
    r"|differences?|differ|steps|in detail|why|how (?:do|does|did|is|are|can|could|would|might)|how \w+ works?"
    r"|erklär\w*|warum|expli(?:que|ca)\w*|pourquoi|por qué|spiega\w*|объясни\w*|почему)\b|解释|为什么|説明"
)
_CONTINUES = re.compile(r"\W*(?:and|but|so|also|then|what about|how about|what else|und|et|y|а|и)\b|那|还有")
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|he|him|his|she|her|these|those|this|the (?:former|latter|same|other)"
    r"|(?:first|second|third|last|next|other) one|(?:that|there)(?=\W*$)|(?:is|was|does|did|of|about|explain) that"
    r"|er|sein\w*|ihr\w*|dies\w*|davon|dafür|dort|elle|cela|ça|eso|ella|sus?|он[аио]?|его|её|их|это\w*)\b|[它他她]|その|それ"
)
_PERSON = re.compile(r"\b(?:he|him|his|she|her|they|them|their)\b")
_NAME = re.compile(r"\b[A-Z]\w+")
_GO_ON = re.compile(r"\b(?:more|go on|continue|elaborate|examples?|simpler|simply|again|detail|further|else|mean)\b")


def _plain(message: str) -> str:
    return message[: 4 * LONGEST_QUERY].casefold().replace("’", "'")


def is_small_talk(message: str) -> bool:
    return not re.search(r"\w", _PLEASANTRY.sub("", _plain(message)))


def is_about_oneself(message: str) -> bool:
    """A remark on the speaker's own life, which asks for nothing."""
    text = _plain(message)
    return bool(_ABOUT_ONESELF.search(text)) and not asks(text) and not _WANTS_HELP.search(text)


def seeks_knowledge(message: str) -> bool:
    """Whether it is worth saying that the documents hold nothing on it. Nobody expects them to hold a new poem."""
    text = _plain(message)
    return not _MAKES_SOMETHING.match(text) and (asks(text) or bool(_EXPLANATION.search(text)))


def wants_explanation(message: str) -> bool:
    return bool(_EXPLANATION.search(_plain(message)))


def asks_for_a_fact(message: str) -> bool:
    """A question that a few words answer. The reader knows nothing of other kinds, such as yes or no."""
    text = _plain(message)
    return bool(re.search(r"\b(?:what|which|who|whom|whose|when|where|how)\b", text)) and not (
        len(text) > LONGEST_QUERY // 2
        or re.search(r"\b(?:explain|describe|compare|tell me about|summar\w+|i|my)\b", text)
    )


def points_at_document(message: str) -> bool:
    return names_a_document(message) or bool(re.search(r"\b(?:this|these|here)\b", _plain(message)))


def names_a_document(message: str) -> bool:
    return bool(_NAMES_DOCUMENT.search(_plain(message)))


def summary_subject(message: str) -> str | None:
    """What is to be summarised: "" for "this", and None if no summary is asked for."""
    text = _plain(message)
    if len(text) > LONGEST_QUERY // 2 or not _SUMMARY.search(text):
        return None  # a long message brings its own text
    subject = _SUMMARY_FILLER.sub(" ", _SUMMARY.sub(" ", text))
    return " ".join(subject.split()) if content_terms(subject) else ""


def own_words(message: str) -> str:
    """The message as a query. In a long one, the question stands at the start or the end."""
    half = LONGEST_QUERY // 2
    return message if len(message) <= LONGEST_QUERY else f"{message[:half]} {message[-half:]}"


def names_no_subject(message: str) -> bool:
    return not content_terms(_EXPLANATION.sub(" ", _GO_ON.sub(" ", _SUMMARY.sub(" ", _plain(message)))))


def is_short(message: str) -> bool:
    return len(words(content_words(message))) <= 6 and len(message) <= 150


def is_follow_up(message: str) -> bool:
    text = _plain(message)
    return names_no_subject(text) or (is_short(text) and bool(_CONTINUES.match(text) or _REFERS_BACK.search(text)))


def context_of(message: str, earlier: Sequence[ChatMessage]) -> str:
    """What the talk is about: the words of the last question that stood on its own, and of the latest."""
    asked: list[str] = []
    for said in reversed(earlier):
        if said.role == "user" and not is_small_talk(said.content):
            asked.insert(0, own_words(said.content))
            if not is_follow_up(said.content):
                break
    if len(asked) > 1:
        asked = [asked[0], asked[-1]] if names_no_subject(message) else asked[:1]
    if asked and earlier[-1].role == "assistant" and _PERSON.search(_plain(message)):
        asked += _NAME.findall(earlier[-1].content[:LONGEST_QUERY])[:4]  # "she" is whoever the reply named
    return " ".join(dict.fromkeys(words(content_words(" ".join(asked)))))
