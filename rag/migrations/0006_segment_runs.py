from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("rag", "0005_vectors_due")]

    operations = [migrations.RenameField("segment", "shelves", "runs")]
