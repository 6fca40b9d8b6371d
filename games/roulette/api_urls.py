from django.urls import path

from games.roulette import api

urlpatterns = [path("roulette/spins/", api.SpinsView.as_view(), name="spins")]
