from django.urls import path

from games.partners import views

app_name = "partners"
urlpatterns = [
    path("launch/", views.launch, name="launch"),
    path("launch/arrival/", views.launch, {"is_arrival": True}, name="arrival"),
]
