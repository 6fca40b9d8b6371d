from django.urls import path

from games.rounds import api

urlpatterns = [
    path("seeds/", api.SeedsView.as_view(), name="seeds"),
    path("seeds/rotate/", api.RotateView.as_view(), name="rotate"),
    path("seeds/pairs/", api.PairsView.as_view(), name="pairs"),
    path("seeds/<str:server_seed_hash>/archive/", api.ArchiveView.as_view(), name="archive"),
    path(
        "seeds/<str:server_seed_hash>/receipt/",
        api.ArchiveReceiptView.as_view(),
        name="archive_receipt",
    ),
    path("requests/withdraw/", api.WithdrawalView.as_view(), name="withdraw"),
    path("rounds/", api.RoundsView.as_view(), name="rounds"),
    path("rounds/<str:id>/", api.RoundView.as_view(), name="round"),
]
