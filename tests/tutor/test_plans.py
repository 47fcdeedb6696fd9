from datetime import timedelta

import pytest
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st
from icalendar import Calendar

from companion.tutor.models import Attempt, Plan, Topic
from companion.tutor.plans import schedule_of

pytestmark = pytest.mark.django_db


@pytest.fixture
def six(book):
    return [Topic.objects.create(document=book, title=f"Topic {number}", position=number) for number in range(6)]


def plan_for(user, topics, days, minutes, **fields):
    plan = Plan.objects.create(user=user, exam_on=timezone.localdate() + timedelta(days), minutes=minutes, **fields)
    plan.topics.set(topics)
    return plan


def answer(user, topic, result, days_ago):
    for _ in range(5):
        at = timezone.now() - timedelta(days_ago)
        Attempt.objects.create(user=user, topic=topic, kind="short", result=result, answered_at=at)


@given(days=st.integers(0, 40), minutes=st.integers(10, 120))
def test_no_day_is_overfull_and_each_topic_is_taught_once_or_named_as_left_out(owner, six, days, minutes):
    schedule = schedule_of(plan_for(owner, six, days, minutes))
    taught = [task.topic for day in schedule.days for task in day.tasks if task.is_lesson]
    assert all(day.minutes <= minutes for day in schedule.days) and [*taught, *schedule.left_out] == six
    assert not schedule_of(plan_for(owner, six, days, max(minutes, schedule.minutes_needed))).left_out


def test_a_weak_topic_comes_back_and_a_strong_one_rests(owner, six):
    answer(owner, six[0], "right", days_ago=1)
    answer(owner, six[1], "wrong", days_ago=1)
    today = schedule_of(plan_for(owner, six, 10, 30)).days[0]
    assert [str(task) for task in today.tasks] == ["Learn: Topic 2", "Quiz: Topic 1"]


def test_todays_work_is_ticked_off_and_stays_in_its_place(owner, six):
    plan = plan_for(owner, six, 5, 30)
    answer(owner, six[0], "right", days_ago=0)
    tasks = schedule_of(plan).days[0].tasks
    assert [(task.topic, task.is_done) for task in tasks] == [(six[0], True), (six[1], False)]


def test_the_work_of_missed_days_is_spread_over_the_rest(owner, six):
    schedule = schedule_of(plan_for(owner, six, 3, 30, created_at=timezone.now() - timedelta(4)))
    assert schedule.missed_days == 3 and len(schedule.days[0].tasks) == 3 and not schedule.left_out


def test_a_plan_is_made_on_the_page_and_exports_to_a_calendar(topics, book, owner, signed_in):
    client, exam = signed_in(owner), timezone.localdate() + timedelta(3)
    form = {"title": "Maps; part 1", "exam_on": exam, "minutes": 20}
    assert "at least one topic" in client.post("/study/plans/new/", form).text
    form["documents"] = book.pk
    assert "has passed" in client.post("/study/plans/new/", form | {"exam_on": "2020-01-01"}).text
    assert "Learn: Flow" in client.post("/study/plans/new/", form, follow=True).text and owner.preparations.exists()
    events = Calendar.from_ical(client.get(f"/study/plans/{owner.plans.get().pk}/calendar/").getvalue()).events
    assert (events[0].start, events[0]["summary"]) == (exam, "Maps; part 1") and "Flow" in events[1]["description"]


def test_a_review_is_planned_for_its_day_and_an_overdue_one_for_today(owner, six):
    for days in (-3, 2):
        question = six[0].questions.create(sort="why", text=f"Why {days}?", key="So.")
        owner.reviews.create(question=question, due=timezone.now() + timedelta(days))
    assert [day.reviews for day in schedule_of(plan_for(owner, six, 4, 30)).days] == [1, 0, 1, 0]
