from django.urls import URLPattern

app_name = "koban"
urlpatterns: list[URLPattern] = []
