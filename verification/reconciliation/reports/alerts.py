"""E-mails about days that failed or need investigating."""

import logging
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.template.loader import render_to_string

from games.storage import clock
from verification.reconciliation.models import Alert

logger = logging.getLogger(__name__)

RETRY_AFTER = timedelta(minutes=1)
_FINDINGS_SHOWN = 20


def send_due_alerts() -> None:
    for alert in Alert.objects.filter(not_before__lte=clock.now()).order_by("pk"):
        # Matching the old value gives the alert to one sweep, until it is time to try again.
        unclaimed = Alert.objects.filter(pk=alert.pk, not_before=alert.not_before)
        if not unclaimed.update(not_before=clock.now() + RETRY_AFTER):
            continue
        report = alert.report
        context = {"report": report, "findings": report.named_findings[:_FINDINGS_SHOWN]}
        try:
            send_mail(
                f"Fairhouse reconciliation for {report.date}: {report.status}",
                render_to_string("reconciliation/alert.txt", context),
                None,
                settings.FAIRHOUSE_ALERT_EMAILS,
            )
        except OSError as error:
            # The rest wait too: each try at a dead server keeps a worker from its reveals.
            Alert.objects.update(not_before=clock.now() + RETRY_AFTER)
            logger.error("Could not e-mail the alert about %s; will try again: %s", report, error)
            return
        alert.delete()
