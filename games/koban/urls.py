from django.urls import path

from games.koban import pages

app_name = "koban"
urlpatterns = [
    path("", pages.table, name="table"),
    path("rules/", pages.rules, name="rules"),
]
