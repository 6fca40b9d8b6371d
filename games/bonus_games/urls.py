from django.urls import path

from games.bonus_games import views

app_name = "bonus_games"
urlpatterns = [
    # The game as a whole has one page, which leads to each published game's table and rules.
    path("", views.index, name="table"),
    path("", views.index, name="rules"),
    path("<slug:slug>/", views.table, name="play"),
    path("<slug:slug>/rules/", views.passport, name="passport"),
    path("<slug:slug>/definition.json", views.definition, name="definition"),
]
