"""The REST API. The web UI makes every change through it."""

from pagehound.web.api import changes, crawls, extract, imports, templates, watches

OPERATIONS = [
    operation
    for module in (watches, changes, templates, crawls, extract, imports)
    for operation in module.route.operations
]
