"""Links that each make one account."""

import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from common.errors import Refused
from companion.accounts.models import Invitation, User
from companion.accounts.tokens import digest_of
from companion.accounts.users import create_user

LIFETIME = timedelta(days=7)


def needs_first_admin() -> bool:
    admins = User.objects.filter(is_staff=True, is_active=True)
    return not admins.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX).exists()


def invite(by: User | None, *, note: str = "", admin: bool = False) -> str:
    """The link, which is not stored and so cannot be shown again."""
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        digest=digest_of(secret), invited_by=by, note=note, makes_admin=admin, expires_at=timezone.now() + LIFETIME
    )
    return settings.PUBLIC_URL + reverse("join", args=[secret])


def find_invitation(secret: str) -> Invitation | None:
    found = Invitation.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    if found is None:
        return None
    inviter = found.invited_by
    return found if (inviter.is_staff and inviter.is_active if inviter else needs_first_admin()) else None


@transaction.atomic
def accept(invitation: Invitation, username: str, password: str) -> User:
    # Every start prints a link for the first admin. Using one uses up all.
    spent = Invitation.objects.filter(**{"pk": invitation.pk} if invitation.invited_by_id else {"invited_by": None})
    if not spent.delete()[0]:
        raise Refused(_("This link has already been used."))
    return create_user(username, admin=invitation.makes_admin, password=password)
