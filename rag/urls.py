from django.urls import URLPattern

app_name = "library"
urlpatterns: list[URLPattern] = []
socket_patterns: list[URLPattern] = []
