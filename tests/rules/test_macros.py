from datetime import UTC, datetime

import pytest

from pagehound.rules.macros import Times, date_macros, expand_dates

SUNDAY = datetime(2027, 3, 7, 9, 5, 3, tzinfo=UTC)
ALL = "%Y %YY %YYYY %M %MM %MMM %MMMM %D %DD %W %WW %WWW %WWWW %w %ww %h %hh %m %mm %s %ss"
ON_SUNDAY = "2027 27 2027 3 03 Mar March 7 07 1 01 Sun Sunday 7 07 9 09 5 05 3 03"
OTHER = datetime(2001, 12, 31, 23, 59, 58, tzinfo=UTC)
ON_OTHER = "2001 01 2001 12 12 Dec December 31 31 2 02 Mon Monday 1 01 23 23 59 59 58 58"


def test_every_macro():
    assert expand_dates(ALL, Times.at(SUNDAY)) == ON_SUNDAY
    assert expand_dates(ALL, Times.at(OTHER)) == ON_OTHER


def test_prefixes_choose_the_moment():
    assert expand_dates(ALL.replace("%", "%Msg"), Times(OTHER, SUNDAY, OTHER)) == ON_SUNDAY
    assert expand_dates(ALL.replace("%", "%Last"), Times(OTHER, OTHER, SUNDAY)) == ON_SUNDAY


@pytest.mark.parametrize(
    ("text", "expanded"),
    [("%%Y", "%Y"), ("%%%Y", "%2027"), ("5% %y %Last %", "5% %y %Last %"), ("%YYY", "27Y"), ("%Msg", "3sg")],
)
def test_percent_signs_and_the_longest_macro(text, expanded):
    assert expand_dates(text, Times.at(SUNDAY)) == expanded


def test_macros_are_listed_as_written():
    assert date_macros("%%D %LastDD %D0") == ["%LastDD", "%D"]
