from django.urls import path

from games.lobby import account_pages, pages

app_name = "lobby"
urlpatterns = [
    path("", pages.home, name="home"),
    path("account/", account_pages.account, name="account"),
    path("account/guest/", pages.play_as_guest, name="guest"),
    path("account/sign-up/", pages.sign_up, name="sign_up"),
    path("account/sign-in/", pages.sign_in, name="sign_in"),
    path("account/sign-out/", pages.sign_out, name="sign_out"),
    path(
        "account/reset/<uidb64>/<token>/", pages.ResetPasswordView.as_view(), name="reset_password"
    ),
    path("account/password/", account_pages.change_password, name="change_password"),
    path("account/limits/<str:period>/", account_pages.set_limit, name="set_limit"),
    path("account/break/", account_pages.take_break, name="take_break"),
    path("account/reality-check/", account_pages.set_reality_check, name="set_reality_check"),
    path(
        "account/reality-check/answer/",
        account_pages.answer_reality_check,
        name="answer_reality_check",
    ),
    path("account/refill/", account_pages.refill, name="refill"),
    path("account/tokens/", account_pages.new_token, name="new_token"),
    path("account/tokens/revoke/", account_pages.revoke_tokens, name="revoke_tokens"),
]
