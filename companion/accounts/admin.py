from django.contrib import admin
from django.contrib.auth.admin import UserAdmin

from companion.accounts.models import User

admin.site.site_header = admin.site.site_title = "Companion"
admin.site.register(User, UserAdmin)
