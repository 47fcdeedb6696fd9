from django.urls import path

from rag.checking import views

app_name = "checking"
urlpatterns = [
    path("", views.page, name="page"),
    path("sentences/", views.sentences, name="sentences"),
    path("passages/<int:passage_id>/<int:start>/<int:length>/", views.source, name="source"),
]
