from django.utils.translation import gettext as _

from common.database import one_row
from common.errors import Refused
from common.live import publish
from common.users import User
from memory.changes import memories_group
from memory.locking import memory_lock
from memory.models import Preferences


def memory_mode(user: User) -> str:
    """One of "on", "paused" (recalls, but learns nothing) and "off"."""
    return (one_row("SELECT mode FROM memory_preferences WHERE user_id = %s", user.pk) or ("on",))[0]


def set_memory_mode(user: User, mode: str) -> None:
    if mode not in Preferences.Mode.values:
        raise Refused(_("Memory can be on, paused or off."))
    with memory_lock(user.pk):
        Preferences.objects.update_or_create(user=user, defaults={"mode": mode})
        publish(memories_group(user.pk))
