from django.urls import path

from verification.pages import api

urlpatterns = [path("verify/", api.VerifyView.as_view(), name="verify")]
