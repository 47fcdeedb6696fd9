from django.urls import path

from memory import views
from memory.consumers import MemoriesConsumer

app_name = "memory"
urlpatterns = [
    path("", views.index, name="index"),
    path("summaries/", views.summaries, name="summaries"),
    path("summaries/<int:conversation_id>/", views.edit_summary, name="edit_summary"),
    path("tidy/", views.tidy, name="tidy"),
    path("forgotten/<int:message_id>/undo/", views.undo_forgetting, name="undo_forgetting"),
    path("forgotten/<int:message_id>/confirm/", views.confirm_forgetting, name="confirm_forgetting"),
    path("add/", views.add, name="add"),
    path("delete/", views.delete, name="delete"),
    path("erase/", views.erase, name="erase"),
    path("export/", views.export, name="export"),
    path("forget-everything/", views.forget_everything, name="forget_everything"),
    path("mode/", views.mode, name="mode"),
    path("<int:memory_id>/edit/", views.edit, name="edit"),
    path("<int:memory_id>/pin/", views.pin, name="pin"),
    path("<int:memory_id>/approve/", views.approve, name="approve"),
    path("<int:memory_id>/undo/", views.undo, name="undo"),
]
socket_patterns = [path("ws/memories/", MemoriesConsumer.as_asgi())]
