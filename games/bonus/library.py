"""Who may see a pricing, saving one, and forgetting those that nobody saved."""

from datetime import timedelta
from uuid import UUID

from django.db.models import Count, Q, QuerySet, Sum

from games.bonus.models import JobStatus, Pricing
from games.core.refusals import Code, Refusal
from games.storage import clock

KEPT_FOR = timedelta(hours=24)
MAX_SAVED = 100
# Distributions are stored whole, so these bound the disk that the lab can take.
MAX_SAVED_WINS = 5_000_000
MAX_UNSAVED = 5_000
MAX_UNSAVED_WINS = 30_000_000


def find(*, pricing_id: UUID | str, viewer_id: int | None) -> Pricing:
    visible = Pricing.objects.filter(Q(owner=None) | Q(owner_id=viewer_id)).defer("upload")
    try:
        return visible.get(id=UUID(str(pricing_id)))
    except (ValueError, Pricing.DoesNotExist):
        detail = "There is no such passport of yours. Unsaved ones are kept for a day."
        raise Refusal(Code.NOT_FOUND, detail) from None


def saved_by(owner_id: int) -> QuerySet[Pricing]:
    saved = Pricing.objects.filter(owner_id=owner_id, saved_at__isnull=False)
    return saved.only("name", "saved_at", "ev", "form").order_by("-saved_at")


def save(*, pricing: Pricing, owner_id: int, name: str) -> None:
    """Keeps a passport for good, or renames it. One made before signing in becomes the owner's."""
    others = saved_by(owner_id).exclude(id=pricing.id)
    held = others.aggregate(count=Count("id"), wins=Sum("possible_wins", default=0))
    if held["count"] >= MAX_SAVED or held["wins"] + pricing.possible_wins > MAX_SAVED_WINS:
        raise Refusal(
            Code.LIMIT_REACHED,
            f"You can keep {MAX_SAVED} bonuses, with {MAX_SAVED_WINS:,} possible wins between "
            "them. Delete one to make room.",
        )
    claimable = Pricing.objects.filter(Q(owner=None) | Q(owner_id=owner_id), status=JobStatus.DONE)
    saved_at = pricing.saved_at or clock.now()
    if not claimable.filter(id=pricing.id).update(owner_id=owner_id, name=name, saved_at=saved_at):
        raise Refusal(Code.NOT_FOUND, "There is no finished passport here to save.")


def delete(*, pricing: Pricing) -> None:
    """Also cancels a job: its worker stops when it next reports progress."""
    Pricing.objects.filter(id=pricing.id).only("id").delete()


def forget_unsaved() -> None:
    unsaved = Pricing.objects.filter(saved_at=None)
    oldest_kept, wins = clock.now() - KEPT_FOR, 0
    rows = unsaved.order_by("-created_at").values_list("id", "created_at", "possible_wins")
    for count, (pricing_id, created_at, possible_wins) in enumerate(list(rows), 1):
        wins += possible_wins
        if created_at < oldest_kept or count > MAX_UNSAVED or wins > MAX_UNSAVED_WINS:
            unsaved.filter(id=pricing_id).only("id").delete()
