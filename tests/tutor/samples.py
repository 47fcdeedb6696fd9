from datetime import timedelta

from django.utils import timezone

from companion.tutor import attempts, quizzes
from companion.tutor.cards.own import add_card
from companion.tutor.models import Question
from companion.tutor.topics import topic_of


def study(user, passage):
    """Gives the user one of everything: an answered question on the passage, a card of their own and a plan."""
    topic, quote = topic_of(passage), passage.text[-30:].strip()
    question = Question.objects.create(topic=topic, passage=passage, sort="why", text="Why?", key="So.", quote=quote)
    quiz = quizzes.quiz_of(user, "Test", [question, add_card(user, "Capital of Peru?", "Lima", "Maps")])
    for attempt in quiz.posed.all():
        attempts.settle(attempt, "partly", "Well.", "Say more.")
    user.plans.create(title="Finals", exam_on=timezone.localdate() + timedelta(9)).topics.add(topic)
    return quiz.posed.get(question=question)
