from django.urls import URLPattern

app_name = "roulette"
urlpatterns: list[URLPattern] = []
