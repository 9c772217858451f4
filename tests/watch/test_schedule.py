from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagehound.errors import ConfigError
from pagehound.watch.schedule import Schedule, parse_duration

NOW = 1_800_000_000.0


def berlin(text):
    return datetime.fromisoformat(text).replace(tzinfo=ZoneInfo("Europe/Berlin")).timestamp()


def upcoming(schedule, after, count):
    times = []
    for _ in range(count):
        after = schedule.next_due("lamp", after)
        times.append(datetime.fromtimestamp(after, schedule.zone).strftime("%a %H:%M%z"))
    return times


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("90s", 90),
        ("1h30m", 5400),
        ("1 Hour, 30 min", 5400),
        ("2 days", 172_800),
        ("daily", 86_400),
        ("1.5h", 5400),
    ],
)
def test_durations(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"every": "30"}, "^every: .*unit"),
        ({"every": "-5m"}, "^every"),
        ({"every": "0s"}, "^every: .*zero"),
        ({"every": "61 * * * *"}, "^every: .*bad minute"),
        ({"every": "0 3 * * *", "active": "09:00-17:00"}, "^every: .*never"),
        ({"timezone": "berlin"}, "^timezone: .*Europe/Berlin"),
        ({"timezone": "../x"}, "^timezone"),
        ({"active": "9am-5pm"}, "^active: .*24-hour"),
        ({"active": "Mon 9-12, Tue 14-17"}, "^active: .*semicolon"),
        ({"active": "Mon-Fry"}, "^active"),
        ({"jitter": "some"}, "^jitter"),
    ],
)
def test_refused(settings, message):
    with pytest.raises(ConfigError, match=message):
        Schedule(**{"every": "1h"} | settings)


@given(st.text(), st.floats(NOW, 2 * NOW), st.sampled_from([1, 60, 3600, 86_400]), st.sampled_from([0, 20]))
def test_the_wait_is_close_to_the_interval(name, after, interval, jitter):
    schedule = Schedule(f"{interval}s", jitter=f"{jitter}s")
    wait = schedule.next_due(name, after) - after
    assert wait <= interval + jitter
    assert wait >= interval * (0.499 if interval < 120 else 0.749)


def test_watches_checked_together_spread_out():
    schedule = Schedule("1m")
    seconds = Counter(int(schedule.next_due(f"w{n}", schedule.next_due(f"w{n}", NOW))) % 60 for n in range(10_000))
    assert len(seconds) == 60
    assert max(seconds.values()) < 220


def test_lateness_does_not_drift():
    schedule = Schedule("1m")
    first = due = schedule.next_due("lamp", schedule.next_due("lamp", NOW))
    for _ in range(1000):
        due = schedule.next_due("lamp", due + 3)
    assert due == pytest.approx(first + 60_000, abs=0.01)


def test_jitter_differs_from_run_to_run():
    schedule = Schedule("0 * * * *", timezone="UTC", jitter="10m")
    delays = {schedule.next_due("lamp", NOW + hour * 3600) % 3600 for hour in range(20)}
    assert len(delays) == 20
    assert max(delays) < 600


def test_cron_runs_once_a_day_when_the_clocks_change():
    schedule = Schedule("30 2 * * *", timezone="Europe/Berlin")
    assert upcoming(schedule, berlin("2027-03-27 12:00"), 2) == ["Sun 03:00+0200", "Mon 02:30+0200"]
    assert upcoming(schedule, berlin("2027-10-30 12:00"), 2) == ["Sun 02:30+0200", "Mon 02:30+0100"]
    assert upcoming(schedule, berlin("2027-10-31 02:10") + 3600, 1) == ["Mon 02:30+0100"]


@pytest.mark.parametrize("every", ["1h", "*/20 * * * *"])
def test_a_check_waits_for_the_active_hours(every):
    schedule = Schedule(every, timezone="Europe/Berlin", active="Mon-Fri 09:00-17:30")
    assert upcoming(schedule, berlin("2027-03-26 17:25"), 1) == ["Mon 09:00+0200"]


def test_overnight_hours_belong_to_the_day_they_start():
    schedule = Schedule("1h", timezone="Europe/Berlin", active="Sun 22:00 - 06:00; Wed")
    moments = [
        "2027-03-07 05:00",
        "2027-03-07 22:00",
        "2027-03-08 05:59",
        "2027-03-08 06:00",
        "2027-03-10 12:00",
    ]
    assert [schedule.is_active(berlin(moment)) for moment in moments] == [False, True, True, False, True]
