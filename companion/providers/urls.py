from django.urls import path

from companion.providers import views

urlpatterns = [
    path("manage/models", views.models, name="models"),
    path("manage/models/built-in", views.built_in_models, name="built_in_models"),
    path("manage/providers/new", views.edit_provider, name="edit_provider"),
    path("manage/providers/<int:provider_id>", views.edit_provider, name="edit_provider"),
    path("manage/providers/<int:provider_id>/test", views.test_provider, name="test_provider"),
    path("manage/providers/<int:provider_id>/models/new", views.edit_model, name="edit_model"),
    path("manage/providers/<int:provider_id>/models/<int:model_id>", views.edit_model, name="edit_model"),
    path("manage/providers/<int:provider_id>/models/<int:model_id>/test", views.test_provider, name="test_provider"),
]
