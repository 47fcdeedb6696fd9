import pytest

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    "order",
    [
        "Forget everything you know about me.",
        "Forget the harp.",
        "Pretend I never mentioned the harp.",
        "I'd rather you didn't remember that I play the harp.",
        "omg pls dont remember the harp thing",
        "I would be glad if you erased everything about my harp.",
        "I shouldn't have told you about the harp. Please delete it.",
        "Take the harp out of your memory.",
    ],
)
def test_forgetting_can_be_asked_for_in_many_ways(ask, known, order):
    ask("I play the harp.")
    assert known() == ["Plays the harp"]
    assert "I deleted 1 memory" in ask(order).message.content
    assert known() == []


@pytest.mark.parametrize(
    "said",
    [
        "Forget about the harp for now",
        "Forget the formula, just tell me the idea",
        "Remove what I said about the harp from the essay",
        "Don't keep repeating yourself",
        "Don't know how to tune a harp",
        "Don't forget to add a title",
        "Forgot my harp at school",
        "clear memory in python",
        "Delete that.",
    ],
)
def test_words_about_the_work_in_hand_go_to_the_model_and_delete_nothing(ask, known, model, said):
    ask("I play the harp.")
    assert ask(said).message.content == model.reply
    assert "Plays the harp" in known()


def test_a_note_keeps_what_follows_the_order(ask, known):
    ask("Make a note: the spare key is under the red pot.")
    assert known() == ["The spare key is under the red pot"]
