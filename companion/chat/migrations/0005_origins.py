import django.contrib.postgres.fields
from django.db import migrations, models

GIVEN_MEMORIES = """
UPDATE memory_utterance SET given_memories = given.ids
FROM (SELECT reply_id, array_agg(memory_id) AS ids FROM chat_reply_memories GROUP BY reply_id) given
WHERE message_id = given.reply_id;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0002_origins"),
        ("chat", "0004_reply_marks"),
    ]

    operations = [
        migrations.AddField(
            model_name="reply",
            name="recalled_messages",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.RunSQL(GIVEN_MEMORIES, migrations.RunSQL.noop),
    ]
