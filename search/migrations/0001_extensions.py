from django.db import migrations
from pgvector.django import VectorExtension


class Migration(migrations.Migration):
    operations = [VectorExtension()]
    run_before = [("accounts", "0001_initial")]  # and so before every table
