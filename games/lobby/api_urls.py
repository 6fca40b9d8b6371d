from django.urls import path

from games.lobby import api

urlpatterns = [
    path("players/", api.PlayersView.as_view(), name="players"),
    path("tokens/", api.TokensView.as_view(), name="tokens"),
    path("me/", api.MeView.as_view(), name="me"),
]
