from django.urls import path

from games.rounds import fairness_page, history_pages

app_name = "rounds"
urlpatterns = [
    path("history/", history_pages.history, name="history"),
    path("history/rounds.csv", history_pages.history_csv, name="history_csv"),
    path("history/statement/", history_pages.statement, name="statement"),
    path("history/statement.csv", history_pages.statement_csv, name="statement_csv"),
    path("history/<str:round_id>/", history_pages.one_round, name="round"),
    path("fairness/", fairness_page.fairness, name="fairness"),
]
