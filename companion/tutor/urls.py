from django.urls import path

from companion.tutor.views import quizzing, studying

urlpatterns = [
    path("", studying.study, name="study"),
    path("progress/", studying.progress_page, name="progress"),
    path("progress/erase/", studying.erase, name="erase_progress"),
    path("anki/", studying.anki, name="anki"),
    path("quizzes/new/", studying.start, name="start_quiz"),
    path("quizzes/<int:quiz_id>/", quizzing.quiz, name="quiz"),
    path("attempts/<int:attempt_id>/", quizzing.answer, name="answer"),
    path("attempts/<int:attempt_id>/source/", quizzing.source, name="question_source"),
    path("asides/<int:message_id>/", quizzing.aside, name="aside"),
]
