from django.contrib.admin.models import LogEntry
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils.translation import gettext as _

from common.errors import Refused
from companion.accounts.models import User
from memory.locking import memory_lock


@transaction.atomic
def delete_account(user: User) -> None:
    """Everything of theirs hangs on the user's row, but for these two. Documents that an admin added to the library stay."""
    others = User.objects.exclude(pk=user.pk).filter(is_active=True)
    if user.is_staff and others.exists() and not others.filter(is_staff=True).exists():
        raise Refused(_("You are the only admin. Make someone else one first."))
    LogEntry.objects.filter(content_type__model="user", object_id=str(user.pk)).delete()
    own = [one.pk for one in Session.objects.iterator() if one.get_decoded().get("_auth_user_id") == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
    with memory_lock(user.pk):
        user.conversations.all().delete()
        User.objects.get(pk=user.pk).delete()
