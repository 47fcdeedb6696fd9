"""Reads the stretch of time that a question names: "last Tuesday", "two weeks ago", "in March 2024"."""

import calendar
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DAYS_IN = {"day": 1, "week": 7, "month": 30, "year": 365}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_CALENDAR = [
    re.compile(rf"\b{pattern}\b", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}-(?P<month>\d\d)-(?P<day>\d\d)",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? (?:of )?{_YEAR}",
        rf"(?:in|of|during|last|since) {_MONTH}",
        rf"(?:in|during) {_YEAR}",
    )
]
_RELATIVE = re.compile(
    rf"\b(?:(?P<count>\d{{1,3}}|an?|a few|a couple of|{'|'.join(_COUNTS)}) (?P<ago>day|week|month|year)s? ago"
    rf"|(?P<which>last|this|past) (?P<unit>weekend|week|month|year)|(?:last |on )?(?P<weekday>{'|'.join(_WEEKDAYS)})"
    r"|(?P<two_back>day before yesterday)|(?P<one_back>yesterday|last night)|today|this (?:morning|afternoon|evening))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Period:
    first: date
    last: date
    words: str  # as the text put it

    def bounds(self, zone: tzinfo) -> tuple[datetime, datetime]:
        return datetime.combine(self.first, time.min, zone), datetime.combine(self.last, time.max, zone)


def period_in(text: str, today: date) -> Period | None:
    """A date without a year is the latest such date that is not in the future."""
    for pattern in _CALENDAR:
        if match := pattern.search(text):
            try:
                return Period(*_on_the_calendar(match.groupdict(), today), match[0])
            except ValueError:
                continue  # such as 31 February
    if match := _RELATIVE.search(text):
        return Period(*_counted_back(match, today), match[0])
    return None


def _on_the_calendar(parts: dict[str, str], today: date) -> tuple[date, date]:
    if not (name := parts.get("month")):
        return date(int(parts["year"]), 1, 1), date(int(parts["year"]), 12, 31)
    month = int(name) if name.isdigit() else _MONTHS.index(name[:3].lower()) + 1
    day = int(parts.get("day") or 1)
    year = int(parts.get("year") or today.year - ((month, day) > (today.month, today.day)))
    first = date(year, month, day)
    return first, first if parts.get("day") else first.replace(day=calendar.monthrange(year, month)[1])


def _counted_back(match: re.Match[str], today: date) -> tuple[date, date]:
    parts = {name: value.lower() for name, value in match.groupdict().items() if value}
    if unit := parts.get("ago"):
        word = parts["count"]
        vague = word.startswith("a ")
        count = int(word) if word.isdigit() else _COUNTS.index(word) + 1 if word in _COUNTS else 3 if vague else 1
        middle = today - timedelta(count * _DAYS_IN[unit])
        slack = timedelta(_DAYS_IN[unit] * 2 if vague else _DAYS_IN[unit] // 2)
        return middle - slack, middle + slack
    if unit := parts.get("unit"):
        if unit == "weekend":
            saturday = today - timedelta((today.weekday() - 5) % 7)
            saturday -= timedelta(7 if today.weekday() >= 5 and parts["which"] != "this" else 0)
            return saturday, saturday + timedelta(1)
        if parts["which"] == "past":
            return today - timedelta(_DAYS_IN[unit]), today
        end = today if parts["which"] == "this" else _start_of(unit, today) - timedelta(1)
        return _start_of(unit, end), end
    if weekday := parts.get("weekday"):
        back = (today.weekday() - _WEEKDAYS.index(weekday)) % 7 or 7
    else:
        back = 2 if "two_back" in parts else 1 if "one_back" in parts else 0
    return today - timedelta(back), today - timedelta(back)


def _start_of(unit: str, day: date) -> date:
    starts = {"week": day - timedelta(day.weekday()), "month": day.replace(day=1), "year": date(day.year, 1, 1)}
    return starts[unit]
