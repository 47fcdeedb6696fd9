class Refused(Exception):
    """Bad input. The message names the cause, in a sentence for the user; the API answers 400 with it."""
