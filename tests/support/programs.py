"""Tests that need a program which pip cannot install."""

import os

import pytest

from pagehound.fetch.browser_setup import browser_problem


def need(found, program):
    """Skips the test where the program is missing. In CI nothing skips."""
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this needs {program}")


def need_chromium():
    need(browser_problem() is None, "Chromium")
