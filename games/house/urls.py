from django.urls import path, re_path

from games.house import views
from games.house.accents import ACCENT_PATTERN

app_name = "brand"
urlpatterns = [
    re_path(rf"^accent/(?P<digits>{ACCENT_PATTERN})\.css$", views.accent, name="accent"),
    path("logo/<slug:digest>", views.logo, name="logo"),
]
