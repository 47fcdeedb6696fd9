from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("conclusions", "0002_initial")]

    operations = [
        migrations.AlterField(
            model_name="conclusion",
            name="stale",
            field=models.CharField(
                blank=True,
                choices=[
                    ("changed", "A source changed or was deleted"),
                    ("wrong", "You marked it wrong"),
                    ("unchecked", "Waiting to be checked"),
                    ("unsupported", "Its sources do not support it"),
                ],
                default="",
                max_length=12,
            ),
        ),
        migrations.RunSQL(
            "UPDATE conclusions_conclusion SET stale = 'unchecked' WHERE stale = ''",
            "UPDATE conclusions_conclusion SET stale = '' WHERE stale IN ('unchecked', 'unsupported')",
        ),
    ]
