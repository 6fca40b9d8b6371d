from django.urls import path

from verification.reconciliation import api

urlpatterns = [
    path("reconciliations/download/", api.DownloadView.as_view(), name="reconciliation_download"),
    path("reconciliations/<str:date>/", api.ReportView.as_view(), name="reconciliation"),
]
