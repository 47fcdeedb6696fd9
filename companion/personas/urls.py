from django.urls import path

from companion.personas import views

urlpatterns = [
    path("personas/", views.personas, name="personas"),
    path("personas/new/", views.edit, name="edit_persona"),
    path("personas/<int:persona_id>/", views.persona, name="persona"),
    path("personas/<int:persona_id>/edit/", views.edit, name="edit_persona"),
    path("personas/<int:persona_id>/picture.png", views.picture, name="persona_picture"),
    path("welcome/", views.welcome, name="welcome"),
]
