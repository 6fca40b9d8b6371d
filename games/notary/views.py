from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from games.notary.keyring import keyring


@require_safe
@never_cache
def public_keys(request: HttpRequest) -> JsonResponse:
    return JsonResponse(keyring().jwks(), headers={"Access-Control-Allow-Origin": "*"})
