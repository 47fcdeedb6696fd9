from django.urls import path

from companion.moving import views

urlpatterns = [
    path("account/data", views.my_data, name="my_data"),
    path("account/imports", views.start_import, name="start_import"),
    path("account/imports/<int:import_id>/learn", views.learn, name="learn_from_import"),
    path("account/imports/<int:import_id>/stop", views.stop_learning, name="stop_learning_from_import"),
    path("account/paste", views.paste, name="paste_memories"),
    path("account/export", views.export, name="export"),
    path("account/delete", views.leave, name="delete_account"),
    path("chats/<int:conversation_id>/export/", views.export_chat, name="export_chat"),
]
