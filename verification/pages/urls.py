from django.urls import path

from verification.pages import views

app_name = "verify"
urlpatterns = [
    path("", views.verify, name="verify"),
    path("offline/", views.offline, name="offline"),
    path("pairs/<str:server_seed_hash>/", views.own_pair, name="pair"),
]
