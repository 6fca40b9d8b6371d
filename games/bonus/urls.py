from django.urls import path

from games.bonus import views

app_name = "bonus"
urlpatterns = [
    path("", views.lab, name="lab"),
    path("saved/", views.saved, name="saved"),
    path("compare/", views.compare, name="compare"),
    path("passports/<uuid:id>/", views.passport, name="passport"),
    path("passports/<uuid:id>/progress/", views.progress, name="progress"),
    path("passports/<uuid:id>/edit/", views.edit, name="edit"),
    path("passports/<uuid:id>/edit/json/", views.edit_as_json, name="edit_as_json"),
    path("passports/<uuid:id>/save/", views.save, name="save"),
    path("passports/<uuid:id>/delete/", views.delete, name="delete"),
    path("passports/<uuid:id>/passport.json", views.passport_file, name="passport_file"),
    path("passports/<uuid:id>/distribution.csv", views.distribution_file, name="distribution_file"),
    path("<slug:slug>/", views.lab, name="form"),
]
