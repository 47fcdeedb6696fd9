from django.urls import path

from companion.chat.consumers import ConversationConsumer
from companion.chat.views import arranging, reading, talking

urlpatterns = [
    path("", reading.home, name="home"),
    path("chats/", reading.conversations, name="conversations"),
    path("chats/new/", talking.start, name="start_conversation"),
    path("chats/<int:conversation_id>/", reading.conversation, name="conversation"),
    path("chats/<int:conversation_id>/before/<int:message_id>/", reading.older, name="older_messages"),
    path("chats/<int:conversation_id>/send/", talking.send, name="send"),
    path("chats/<int:conversation_id>/stop/", talking.stop, name="stop"),
    path("chats/<int:conversation_id>/rename/", arranging.rename, name="rename_conversation"),
    path("chats/<int:conversation_id>/arrange/", arranging.arrange, name="arrange_conversation"),
    path("chats/<int:conversation_id>/delete/", arranging.delete, name="delete_conversation"),
    path("messages/<int:message_id>/", reading.message, name="message"),
    path("messages/<int:message_id>/edit/", talking.edit, name="edit_message"),
    path("messages/<int:message_id>/again/", talking.regenerate, name="regenerate"),
    path("messages/<int:message_id>/show/", talking.show_version, name="show_version"),
    path("messages/<int:message_id>/rate/", talking.rate, name="rate"),
    path("citations/<int:citation_id>/", reading.citation, name="citation"),
]
socket_patterns = [path("ws/chats/<int:conversation_id>/", ConversationConsumer.as_asgi())]
