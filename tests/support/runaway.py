"""An XPath that matches every paragraph in cubic time, and a page on which that takes minutes."""

RUNAWAY_XPATH = "//p[count(following::p[contains(translate(/, position(), last()), 'x')]) = 0]"
RUNAWAY_PAGE = "<p>1" * 5000
