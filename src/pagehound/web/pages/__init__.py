"""The web UI's pages. They only show things: every change goes through the API."""

from pagehound.web.pages import crawls, editors, frame, general, watches

OPERATIONS = [
    operation for module in (general, watches, editors, crawls, frame) for operation in module.route.operations
]
