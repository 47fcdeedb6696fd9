"""Turns "tomorrow" and its kind into dates, counted from the day of the message."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, timedelta

from memory.learning.words import MONTHS, WEEKDAYS, pattern

_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a couple": 2, "a few": 3} | {
    word: number
    for number, word in enumerate("one two three four five six seven eight nine ten eleven twelve".split(), 1)
}
_DAYS_AWAY = {
    "the day after tomorrow": 2, "day after tomorrow": 2, "the day before yesterday": -2, "last night": -1, "tomorrow": 1,
    "yesterday": -1, "earlier today": 0, "later today": 0, "today": 0, "tonight": 0, "this morning": 0, "this afternoon": 0,
    "this evening": 0,
}  # fmt: skip
_DAYS_AWAY_ELSEWHERE = {
    "übermorgen": 2, "morgen": 1, "heute": 0, "gestern": -1, "demain": 1, "aujourd'hui": 0, "pasado mañana": 2, "mañana": 1,
    "hoy": 0, "ayer": -1, "domani": 1, "oggi": 0, "ieri": -1, "amanhã": 1, "hoje": 0, "ontem": -1, "завтра": 1, "вчера": -1,
}  # fmt: skip
_SEASONS = "spring|summer|autumn|fall|winter|semester|term"
_WEEKDAY = "|".join(WEEKDAYS)
_MONTH = "|".join(f"{month[:3]}(?:{month[3:]})?" for month in MONTHS) + "|sept"
_AMOUNT = rf"(?:\d{{1,3}}|{'|'.join(_COUNTS)}) (?:day|week|fortnight|month|year)s?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"

TIME_PHRASE = (
    rf"(?:{'|'.join(_DAYS_AWAY)})(?: (?:morning|afternoon|evening|night))?"
    rf"|in {_AMOUNT}(?:'? time)?|{_AMOUNT} (?:ago|back|from (?:now|today))"
    rf"|(?:on )?(?:(?:{_WEEKDAY}),? )?(?:(?:the )?{_DAY} (?:of )?(?:{_MONTH})|(?:{_MONTH}) (?:the )?{_DAY})(?:,? \d{{4}})?"
    rf"|(?:on )?(?:(?:this coming|this past|next|last|this|coming) )?(?:{_WEEKDAY})(?: (?:next|this|last) week)?"
    rf"|(?:earlier |later )?(?:next|last|this) (?:weekend|week|month|year|{_SEASONS}|{'|'.join(MONTHS)})"
    rf"|in (?:{'|'.join(MONTHS)})(?: \d{{4}})?|on the \d\d?(?:st|nd|rd|th)(?! (?!at\b|and\b|in\b|with\b|for\b)\w)|the other day"
)
_TIME = pattern(rf"(?<![\w'])(?:{TIME_PHRASE})(?![\w:]|'s)")
_RECURRING = pattern(
    r"\b(?:every|each|birthday|anniversary|born|always|usually|favou?rite|(?:name|bin|rubbish|trash|pay|laundry|rest|leg) ?day|days? off)\b"
)


@dataclass(frozen=True)
class Dated:
    text: str
    first: date | None = None
    last: date | None = None


def with_dates(text: str, today: date, *, past: bool) -> Dated:
    """`past` is the sentence's tense, which tells last Friday from the coming one."""
    periods: list[tuple[date, date]] = []

    def absolute(match: re.Match[str]) -> str:
        phrase, before = match[0].lower(), text[: match.start()]
        relative = re.search(r"next|last|this|ago|tomorrow|yesterday|today|tonight|in \w+ (?:day|week)", phrase)
        if (not relative and _RECURRING.search(before)) or re.search(
            r"\b(?:the|my|their|called|named) $", before, re.I
        ):
            return match[0]
        if past and re.match(r"in .* (?:day|week|month|year)", phrase):
            return match[0]  # "wrote it in two weeks" is a duration
        try:
            first, last, words = _resolve(phrase, today, past)
        except (ValueError, OverflowError):
            return match[0]
        periods.append((first, last))
        if re.search(r"\b(?:for|since|until|till|by|from|to|before|after|of|due|starting) $", before):
            return words
        return f"{'on' if first == last else 'in'} {words}".replace("in the weekend", "on the weekend")

    text = _TIME.sub(absolute, text)
    return Dated(text, min(periods)[0], max(last for _, last in periods)) if periods else Dated(text)


def with_dates_in_any_language(text: str, today: date) -> Dated:
    for word, away in _DAYS_AWAY_ELSEWHERE.items():
        if match := re.search(rf"(?<!la )(?<!jeden )(?<!am )\b{word}\b", text, re.IGNORECASE):
            day = today + timedelta(away)
            return Dated(text[: match.start()] + day.isoformat() + text[match.end() :], day, day)
    return Dated(text)


def written(day: date) -> str:
    return f"{day.day} {MONTHS[day.month - 1]} {day.year}"


Period = tuple[date, date, str]


def _resolve(phrase: str, today: date, past: bool) -> Period:
    for words, away in _DAYS_AWAY.items():
        if phrase.startswith(words):
            return _day(today + timedelta(away))
    if phrase == "the other day":
        return _shifted(today - timedelta(3), "month", 0)
    if amount := re.search(
        rf"(\d+|{'|'.join(sorted(_COUNTS, key=len, reverse=True))}) (day|week|fortnight|month|year)", phrase
    ):
        count = (_COUNTS.get(amount[1]) or int(amount[1])) * (-1 if re.search("ago|back", phrase) else 1)
        days = {"day": 1, "week": 7, "fortnight": 14}.get(amount[2])
        return _day(today + timedelta(count * days)) if days else _shifted(today, amount[2], count)
    step = 1 if re.search("next|coming", phrase) else -1 if re.search("last|past", phrase) else 0
    backwards = step < 0 or (past and not step)
    if month := re.search(rf"\b({_MONTH})\b", phrase, re.IGNORECASE):
        return _on_calendar(
            phrase, [name[:3].lower() for name in MONTHS].index(month[1][:3]) + 1, today, step, backwards
        )
    if weekday := re.search(_WEEKDAY, phrase):
        ahead = WEEKDAYS.index(weekday[0]) - today.weekday()
        if phrase.endswith(" week"):
            return _day(today + timedelta(ahead + 7 * step))
        return _day(today + timedelta(-(-ahead % 7 or 7) if backwards else ahead % 7 or (0 if "this" in phrase else 7)))
    if number := re.search(r"\d+", phrase):
        passed = int(number[0]) < today.day
        first = _shifted(today, "month", -(int(number[0]) > today.day) if past else passed)[0]
        return _day(first.replace(day=int(number[0])))
    return _shifted(
        today, phrase.split()[-1], -1 if past and phrase == "this weekend" and today.weekday() < 5 else step
    )


def _on_calendar(phrase: str, month: int, today: date, step: int, backwards: bool) -> Period:
    number, stated_year = re.search(r"\b(\d\d?)(?!\d)", phrase), re.search(r"\d{4}", phrase)
    named, now = (month, int(number[1]) if number else today.day), (today.month, today.day)
    year = today.year + (step if named == now else -(named > now) if backwards else named < now)
    year = int(stated_year[0]) if stated_year else year
    return _day(date(year, *named)) if number else _shifted(date(year, month, 1), "month", 0)


def _day(day: date) -> Period:
    return day, day, written(day)


def _shifted(today: date, unit: str, count: int) -> Period:
    if unit in ("week", "weekend"):
        monday = today + timedelta(7 * count - today.weekday())
        first = monday + timedelta(5 if unit == "weekend" else 0)
        return first, monday + timedelta(6), f"the {unit} of {written(first)}"
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 + count, 12)
        last = date(year, month + 1, calendar.monthrange(year, month + 1)[1])
        return last.replace(day=1), last, f"{MONTHS[month]} {year}"
    if unit == "year":
        year = today.year + count
        return date(year, 1, 1), date(year, 12, 31), str(year)
    if unit in ("semester", "term"):
        when = {-1: "before", 0: "that includes", 1: "after the one that includes"}[count]
        first = today + timedelta(150 * count)
        return first, first + timedelta(150), f"the {unit} {when} {MONTHS[today.month - 1]} {today.year}"
    middle = {"spring": 4, "summer": 7, "winter": 12}.get(unit, 10)
    year = today.year + (-(middle + 1 >= today.month) if count < 0 else count > 0 and middle - 1 <= today.month)
    return date(year, middle, 1) - timedelta(30), date(year, middle, 28) + timedelta(60), f"{unit} {year}"
