"""A webhook on a test site that can be made to fail."""

import json

from support.site import Reply


class Hook:
    def __init__(self, site, path="/hook"):
        self.url = site.url(path)
        self.alerts = []
        self.accepts = lambda alert: True
        site[path] = self._receive

    def _receive(self, request):
        alert = json.loads(request.body)
        if not self.accepts(alert):
            return Reply("no", 500)
        self.alerts.append(alert)
        return "ok"

    def go_down(self):
        self.accepts = lambda alert: False

    def come_back(self):
        self.accepts = lambda alert: True

    @property
    def reasons(self):
        return [alert["reason"] for alert in self.alerts]
