from django.urls import path
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from config import urls as real


class EmptyView(APIView):
    authentication_classes = ()
    permission_classes = ()

    def get(self, request: Request) -> Response:
        return Response({})


# First, so that the baseline does not pay for finding its route.
urlpatterns = [path("empty/", EmptyView.as_view()), *real.urlpatterns]
# It turns an outage that strikes in middleware into a 503.
handler500 = real.handler500
