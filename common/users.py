"""The type of a user, for the layers below the one that defines it."""

from typing import TYPE_CHECKING, TypeAlias

if TYPE_CHECKING:
    from companion.accounts.models import User as _User
else:
    _User = object

User: TypeAlias = _User
