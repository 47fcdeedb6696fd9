from django.urls import path

from companion.conclusions import views

urlpatterns = [
    path("conclusions/", views.conclusions, name="conclusions"),
    path("conclusions/<int:conclusion_id>/share/", views.share, name="share_conclusion"),
    path("conclusions/<int:conclusion_id>/delete/", views.delete, name="delete_conclusion"),
]
