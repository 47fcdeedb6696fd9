from celery import shared_task

from common import jobs
from companion.chat import conversations
from companion.chat.models import Reply
from companion.chat.turn import take_turn


@shared_task
def write_reply(reply_id: int) -> None:
    jobs.run(Reply, reply_id, take_turn)


@shared_task
def delete_old_temporary_chats() -> None:
    conversations.delete_old_temporary_chats()
