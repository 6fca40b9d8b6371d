from django.urls import path

from games.roulette import views

app_name = "roulette"
urlpatterns = [
    path("", views.table, name="table"),
    path("rules/", views.rules, name="rules"),
]
