from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tutor", "0002_studying")]

    # A quiz made before it was a job has all its questions.
    operations = [migrations.RunSQL("UPDATE tutor_quiz SET status = 'ready'", migrations.RunSQL.noop)]
