"""How many tokens a user may spend in a day."""

from django.db.models import Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from companion.accounts.models import SiteSettings, User
from companion.ledger.models import Usage


def over_budget(user: User) -> str:
    """A sentence if the user has spent today's tokens, or ""."""
    midnight = timezone.localtime(timezone=user.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    spent = Usage.objects.filter(user=user, at__gte=midnight).aggregate(total=Sum("tokens"))["total"]
    if not spent:
        return ""
    allowed = SiteSettings.load().daily_tokens
    if allowed and spent >= allowed:
        return _("You have used today’s %(tokens)s tokens. They renew at midnight.") % {"tokens": f"{allowed:,}"}
    return ""
