from django.urls import path

from memory import views
from memory.consumers import MemoriesConsumer

app_name = "memory"
urlpatterns = [
    path("", views.index, name="index"),
    path("summaries/", views.summaries, name="summaries"),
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
