from django.urls import path

from games.roulette import pages

app_name = "roulette"
urlpatterns = [
    path("", pages.table, name="table"),
    path("rules/", pages.rules, name="rules"),
]
