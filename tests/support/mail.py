"""A real SMTP server on loopback that keeps what it is sent."""

import email
import email.policy
import socket

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult


class Mailbox:
    """`messages` holds each EmailMessage. Set `refusal` to an SMTP reply to turn mail away."""

    def __init__(self, password=None):
        self.messages = []
        self.recipients = []
        self.refusal = None
        self._password = password
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self._controller = Controller(
            self,
            hostname="127.0.0.1",
            port=self.port,
            server_hostname="localhost",
            authenticator=self._authenticate,
            auth_require_tls=False,
        )

    def url(self, login=""):
        """The Apprise URL of this server. `login` is `user:password@`."""
        return f"mailto://{login}127.0.0.1:{self.port}?from=hound@example.org&to=me@example.org"

    def _authenticate(self, server, session, envelope, mechanism, login):
        return AuthResult(success=login.password.decode() == self._password, handled=False)

    async def handle_DATA(self, server, session, envelope):
        if self.refusal:
            return self.refusal
        self.messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        self.recipients += envelope.rcpt_tos
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_):
        self._controller.stop()
