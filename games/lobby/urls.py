from django.urls import path

from games.lobby.views import account, entrance, fairness, history, security

app_name = "lobby"
urlpatterns = [
    path("", entrance.home, name="home"),
    path("account/", account.account, name="account"),
    path("account/guest/", entrance.play_as_guest, name="guest"),
    path("account/sign-up/", entrance.sign_up, name="sign_up"),
    path("account/sign-in/", entrance.sign_in, name="sign_in"),
    path("account/sign-out/", entrance.sign_out, name="sign_out"),
    path(
        "account/reset/<uidb64>/<token>/",
        entrance.ResetPasswordView.as_view(),
        name="reset_password",
    ),
    path("account/password/", security.change_password, name="change_password"),
    path("account/limits/", account.set_limits, name="set_limits"),
    path("account/limits/<str:period>/", account.set_limits, name="set_limit"),
    path("account/break/", account.take_break, name="take_break"),
    path("account/reality-check/", account.set_reality_check, name="set_reality_check"),
    path(
        "account/reality-check/answer/",
        account.answer_reality_check,
        name="answer_reality_check",
    ),
    path("account/refill/", account.refill, name="refill"),
    path("account/tokens/", security.new_token, name="new_token"),
    path("account/tokens/revoke/", security.revoke_tokens, name="revoke_tokens"),
    path("history/", history.history, name="history"),
    path("history/rounds.csv", history.history_csv, name="history_csv"),
    path("history/statement/", history.statement, name="statement"),
    path("history/statement.csv", history.statement_csv, name="statement_csv"),
    path("history/<str:round_id>/", history.one_round, name="round"),
    path("fairness/", fairness.fairness, name="fairness"),
]
