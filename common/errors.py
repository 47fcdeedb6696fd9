class Refused(Exception):
    """Bad input. The message names the cause, in a sentence for the user; the API answers 400 with it."""


class TooMany(Refused):
    """Too often. The API answers 429."""


UNAVAILABLE = "The database cannot be reached just now. Try again in a moment."
