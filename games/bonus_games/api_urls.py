from django.urls import path

from games.bonus_games import api

urlpatterns = [
    path("bonus/games/", api.GamesView.as_view(), name="bonus_games"),
    path("bonus/games/<str:slug>/", api.GameView.as_view(), name="bonus_game"),
    path("bonus/games/<str:slug>/rounds/", api.PurchasesView.as_view(), name="purchases"),
]
