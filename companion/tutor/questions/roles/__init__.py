"""Which sort of question a sentence lends itself to, if any. The corpus explains each label."""

from pathlib import Path

from text.classifier import Classifier

classifier = Classifier(Path(__file__).parent, ("none", "why", "choice", "how", "apply", "compare"))
