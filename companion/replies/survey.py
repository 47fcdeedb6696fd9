"""One look at what a turn could draw on, so that it need not search where there is nothing.

Each answer errs towards yes and grants nothing: the search that follows still checks what the user may read.
"""

from dataclasses import dataclass

from django.db import connection

from companion.chat.models import Reply

# The ORM takes longer to write this than the searches that it spares, which a class that starts at once would feel.
SURVEY = """
    SELECT
        EXISTS (SELECT FROM chat_message_attachments AS link JOIN chat_message ON chat_message.id = link.message_id
                WHERE conversation_id = %(conversation)s),
        EXISTS (SELECT FROM rag_collection WHERE (owner_id IS NULL OR owner_id = %(user)s)
                AND EXISTS (SELECT FROM rag_document WHERE collection_id = rag_collection.id)),
        EXISTS (SELECT FROM tutor_lessonstep JOIN chat_message ON chat_message.id = message_id
                WHERE conversation_id = %(conversation)s),
        EXISTS (SELECT FROM chat_message WHERE conversation_id = %(conversation)s AND follows = %(question)s
                AND NOT shown),
        EXISTS (SELECT FROM conclusions_conclusion WHERE user_id = %(user)s)
            OR EXISTS (SELECT FROM conclusions_conclusion_shared_with),
        EXISTS (SELECT FROM memory_memory WHERE user_id = %(user)s)
            OR EXISTS (SELECT FROM memory_utterance WHERE user_id = %(user)s
                AND (personal OR (NOT screened AND message_id < %(question)s))),
        EXISTS (SELECT FROM memory_preferences WHERE user_id = %(user)s AND mode = 'off'),
        EXISTS (SELECT FROM ledger_usage WHERE user_id = %(user)s AND at > now() - interval '2 days')
"""


@dataclass(frozen=True)
class Survey:
    has_attachments: bool
    has_library: bool
    has_lessons: bool
    has_earlier_versions: bool  # of this reply
    has_conclusions: bool
    has_memories: bool  # or messages that may tell of the user's life
    memory_is_off: bool
    has_spent_lately: bool


def survey_for(reply: Reply) -> Survey:
    ids = {"user": reply.conversation.user_id, "conversation": reply.conversation_id, "question": reply.message.follows}
    with connection.cursor() as cursor:
        cursor.execute(SURVEY, ids)
        return Survey(*cursor.fetchone())
