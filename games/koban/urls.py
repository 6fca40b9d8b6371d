from django.urls import path

from games.koban import views

app_name = "koban"
urlpatterns = [
    path("", views.table, name="table"),
    path("rules/", views.rules, name="rules"),
]
