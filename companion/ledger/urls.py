from django.urls import path

from companion.ledger import views

urlpatterns = [
    path("messages/<int:message_id>/why/", views.why, name="why"),
    path("manage/usage", views.usage_page, name="usage"),
]
