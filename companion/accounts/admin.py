from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django_otp.plugins.otp_totp.models import TOTPDevice

from companion.accounts.models import User

admin.site.site_header = admin.site.site_title = "Companion"
admin.site.unregister(TOTPDevice)  # its page would show the secrets


@admin.register(User)
class PeopleAdmin(UserAdmin):
    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        """Django's confirmation page would list the titles of the person's chats. Use `companion deleteuser`."""
        return False
