"""Older Office files, mail, notebooks, HEIC, subtitles and LaTeX."""
