from django.urls import path
from django.views.generic import TemplateView

app_name = "dice"
urlpatterns = [
    path("", TemplateView.as_view(template_name="base.html"), name="table"),
    path("rules/", TemplateView.as_view(template_name="base.html"), name="rules"),
]
