from django.urls import path

from games.partners import api

urlpatterns = [
    path("partner/launches/", api.LaunchesView.as_view(), name="partner_launches"),
    path("partner/transfers/", api.TransfersView.as_view(), name="partner_transfers"),
    path("partner/player/", api.PlayerView.as_view(), name="partner_player"),
    path("partner/events/", api.EventsView.as_view(), name="partner_events"),
]
