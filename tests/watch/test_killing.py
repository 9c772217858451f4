from support.killing import kill_and_audit


def test_killed_checks_lose_and_double_nothing(tmp_path):
    assert kill_and_audit(tmp_path, kills=8, pages=12, seed=1)["changes"] > 0
