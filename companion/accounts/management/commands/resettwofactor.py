from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django_otp.plugins.otp_totp.models import TOTPDevice


class Command(BaseCommand):
    help = "Switch two-factor sign-in off for someone who has lost their authenticator."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        if not TOTPDevice.objects.filter(user__username__iexact=name, confirmed=True).delete()[0]:
            raise CommandError(f"Nobody called {name} uses two-factor sign-in.")
        self.stdout.write(f"{name} now signs in with a password alone.")
