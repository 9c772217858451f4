from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from pagehound.fetch.politeness import Politeness


def drain(queue, now):
    return list(iter(lambda: queue.take(now), None))


def test_hosts_take_turns_within_their_limits():
    queue = Politeness()
    for item in ("a1", "a2", "a3", "b1"):
        queue.add(item[0], item, limit=2, delay=0)
    assert (drain(queue, 1), len(queue), queue.next_time()) == (["a1", "b1", "a2"], 1, None)
    queue.add("a", "hop", limit=2, delay=0, urgent=True)
    queue.done("a")
    assert drain(queue, 1) == ["hop"]


def test_a_delay_outlasts_an_empty_queue():
    queue = Politeness()
    queue.add("a", 1, limit=4, delay=5)
    queue.take(10)
    queue.done("a")
    assert queue.take(11) is None
    queue.add("a", 2, limit=4, delay=5)
    assert (queue.take(14), queue.next_time(), queue.take(15)) == (None, 15, 2)


def test_a_pause_holds_only_its_host_and_never_shortens():
    queue = Politeness()
    for host in "ab":
        queue.add(host, host, limit=1, delay=0)
    queue.pause("a", 9)
    queue.pause("a", 3)
    assert (drain(queue, 8), queue.paused_until("a"), queue.next_time(), drain(queue, 9)) == (
        ["b"],
        9,
        9,
        ["a"],
    )


def test_an_item_that_waits_holds_up_no_other():
    queue = Politeness()
    queue.add("a", "retry", limit=4, delay=0, not_before=5, urgent=True)
    queue.add("a", "next", limit=4, delay=0)
    assert (drain(queue, 1), queue.next_time(), drain(queue, 5)) == (["next"], 5, ["retry"])


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 9), st.booleans(), st.integers(0, 9))))
def test_everything_starts_once_within_the_rules_and_hosts_are_forgotten(items):
    limits, delays = {"a": 1, "b": 2, "c": 3}, {"a": 0, "b": 2, "c": 0}
    queue, now, running, started, last, paused = Politeness(), 0, [], [], {}, Counter()
    for number, (host, not_before, urgent, _) in enumerate(items):
        queue.add(host, number, limit=limits[host], delay=delays[host], not_before=not_before, urgent=urgent)
    while queue or running:
        for number in drain(queue, now):
            host, not_before, *_ = items[number]
            assert now >= max(not_before, paused[host], last.get(host, -9) + delays[host])
            last[host] = now
            running.append(number)
            started.append(number)
            assert sum(items[each][0] == host for each in running) <= limits[host]
        if running:
            host, *_, pause = items[running.pop(0)]
            queue.done(host)
            queue.pause(host, now + pause)
            paused[host] = max(paused[host], now + pause)
        else:
            assert queue.next_time() > now
            now = queue.next_time()
    queue.take(now + 10)
    assert (sorted(started), queue._hosts) == (list(range(len(items))), {})
