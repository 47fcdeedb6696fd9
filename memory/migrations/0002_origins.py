import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

# Every message of the user's is screened again, by meaning. What was said while learning was paused is closed at once.
# A reply is taken to have read all of its conversation: it is linked to the reply before it and the messages since.
ORIGINS = """
UPDATE memory_utterance SET screened = role <> 'user';
UPDATE memory_utterance SET "limit" = 1, reach = 1, open_text = '', terms = '{}', vector = NULL WHERE NOT learnable;
UPDATE memory_utterance reply SET given_messages = given.ids, answers = given.question FROM (
    SELECT one.id, array_agg(before.message_id) AS ids, max(before.message_id) FILTER (WHERE before.role = 'user') AS question
    FROM (
        SELECT *, lag(message_id, 1, 0::bigint) OVER (PARTITION BY conversation_id ORDER BY message_id) AS last_reply
        FROM memory_utterance WHERE role = 'assistant'
    ) one JOIN memory_utterance before ON before.user_id = one.user_id AND before.conversation_id = one.conversation_id
        AND before.message_id >= one.last_reply AND before.message_id < one.message_id
    GROUP BY one.id
) given WHERE reply.id = given.id;
SET CONSTRAINTS ALL IMMEDIATE;
"""


class Migration(migrations.Migration):
    dependencies = [
        ("memory", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Forgetting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("conversation_id", models.BigIntegerField()),
                ("message_id", models.BigIntegerField(unique=True)),
                (
                    "scope",
                    models.CharField(
                        choices=[("named", "Named"), ("last", "Last"), ("everything", "Everything")],
                        default="named",
                        max_length=12,
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[
                            ("asked", "Asked"),
                            ("undoable", "Undoable"),
                            ("undone", "Undone"),
                            ("erased", "Erased"),
                        ],
                        max_length=12,
                    ),
                ),
                (
                    "message_ids",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.BigIntegerField(), default=list, size=None
                    ),
                ),
                ("memory_count", models.PositiveIntegerField(default=0)),
                ("undo_until", models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name="TidyUp",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("queued", "Queued"),
                            ("processing", "Processing"),
                            ("ready", "Ready"),
                            ("failed", "Failed"),
                        ],
                        default="queued",
                        max_length=12,
                    ),
                ),
                ("error", models.TextField(blank=True, default="")),
                ("attempts", models.PositiveSmallIntegerField(default=0, editable=False)),
                ("claim", models.UUIDField(editable=False, null=True)),
                (
                    "heartbeat_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), editable=False),
                ),
                ("total", models.PositiveIntegerField(default=0)),
                ("done", models.PositiveIntegerField(default=0)),
                ("last_memory_id", models.BigIntegerField(default=0)),
                ("proposals", models.JSONField(default=list)),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.RemoveIndex(
            model_name="utterance",
            name="utterance_screened",
        ),
        migrations.RemoveField(
            model_name="preferences",
            name="forgot_at",
        ),
        migrations.AddField(
            model_name="memory",
            name="labelled",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="summary",
            name="corrected",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="summary",
            name="theme",
            field=models.CharField(blank=True, db_default="", default="", max_length=120),
        ),
        migrations.AddField(
            model_name="utterance",
            name="answers",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="utterance",
            name="given_memories",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="utterance",
            name="given_messages",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.BigIntegerField(), db_default=[], default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="utterance",
            name="hidden",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="utterance",
            name="limit",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Open"), (1, "Conversation"), (2, "Local Model"), (3, "Nowhere")], db_default=0, default=0
            ),
        ),
        migrations.AddField(
            model_name="utterance",
            name="personal",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="utterance",
            name="private_spans",
            field=models.JSONField(db_default=[], default=list),
        ),
        migrations.AddField(
            model_name="utterance",
            name="reach",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Open"), (1, "Conversation"), (2, "Local Model"), (3, "Nowhere")], db_default=0, default=0
            ),
        ),
        migrations.AddIndex(
            model_name="utterance",
            index=models.Index(condition=models.Q(("screened", False)), fields=["user"], name="utterance_unscreened"),
        ),
        migrations.AddField(
            model_name="forgetting",
            name="user",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="forgettings", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="forgetting",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="memories",
                to="memory.forgetting",
            ),
        ),
        migrations.AddField(
            model_name="tidyup",
            name="user",
            field=models.OneToOneField(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
            ),
        ),
        migrations.AddIndex(
            model_name="tidyup",
            index=models.Index(
                condition=models.Q(("status__in", ("queued", "processing"))),
                fields=["heartbeat_at"],
                name="tidyup_open",
            ),
        ),
        migrations.RunSQL(ORIGINS, migrations.RunSQL.noop),
    ]
