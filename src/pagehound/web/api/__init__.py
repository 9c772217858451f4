"""The REST API. The web UI makes every change through it."""

from pagehound.web.api import changes, crawls, extract, imports, results, templates, upkeep, watches

OPERATIONS = [
    operation
    for module in (watches, changes, templates, crawls, results, extract, imports, upkeep)
    for operation in module.route.operations
]
