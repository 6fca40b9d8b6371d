from django.urls import path

from games.koban import api

urlpatterns = [
    path("koban/rides/", api.RidesView.as_view(), name="rides"),
    path("koban/rides/<str:id>/flips/", api.FlipsView.as_view(), name="flips"),
    path("koban/rides/<str:id>/cashout/", api.CashOutView.as_view(), name="cashout"),
]
