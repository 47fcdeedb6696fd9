from itertools import pairwise

import pytest

from rag.parsers import Block, UnreadableFile
from tests.rag.parsers.more_formats.cases import texts

PAPER = r"""\documentclass{article}
\usepackage{booktabs}
\newcommand{\fare}[2][adult]{\pounds #2 (#1)}
\def\be{\begin{equation}} \def\ee{\end{equation}}
\title{Ferries\thanks{Funded.}}
\begin{document}
\maketitle
\section{Fares \& tides}\label{fares}
Zo\"e pays \fare{4} or \sout{9}\fare[child]{2}, 50\% off % not true
on \emph{Sundays}: \url{http://example.org/a%20b}.
\be x = \frac{a+b}{2c} \label{mean} \ee

\begin{enumerate} \item Board \item Sit \end{enumerate}
\begin{tabular}{llr} \toprule
Island & Day & Fare \\ \cmidrule(lr){1-3}
\multirow{2}{*}{Skerry} & Monday & $4^{n+1}$ \\
 & Friday & \\ \bottomrule
\end{tabular}
\begin{verbatim}
5 % 2 {
\end{verbatim}
\iffalse Draft \fi
\input{appendix}
\end{document}
"""


def test_latex_gives_what_it_would_print_and_opens_no_other_file(read, tmp_path):
    (tmp_path / "appendix.tex").write_text("Somebody else's words")
    [page] = read("paper.tex", PAPER).pages
    assert page.blocks == [
        Block("heading", "Ferries", 1),
        Block("heading", "Fares & tides", 2),
        Block(
            "paragraph",
            "Zoë pays £4 (adult) or £2 (child), 50% off on Sundays: http://example.org/a%20b.\nx=(a+b)/(2c)",
        ),
        Block("paragraph", "1. Board"),
        Block("paragraph", "2. Sit"),
        Block("table", "Island | Day | Fare\nSkerry | Monday | 4^(n+1)\nSkerry | Friday | "),
        Block("code", "5 % 2 {"),
        Block("paragraph", "[1] Funded."),
    ]
    assert "not read: appendix" in page.warning and "struck out" in page.warning


def test_latex_with_a_stray_dollar_keeps_its_text_and_warns(read):
    document = read("notes.tex", "It costs $5 a trip.\n\nChildren go free.")
    assert texts(document) == ["It costs $5 a trip.", "Children go free."]
    assert "not closed" in document.pages[0].warning


def test_latex_macros_that_multiply_are_refused(read):
    definitions = "".join(rf"\def\{name}{{" + rf"\{after}" * 9 + "}" for name, after in pairwise("abcdefghijkl"))
    with pytest.raises(UnreadableFile, match="too large when its macros are expanded"):
        read("bomb.tex", definitions + r"\def\l{" + "x" * 1000 + r"}\a")
