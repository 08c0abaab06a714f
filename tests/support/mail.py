"""A real SMTP server on loopback."""

import email
import email.policy

from aiosmtpd.controller import Controller

from tools.lab.controlplane import free_port


class MailServer:
    """A context manager. `mails` holds each envelope's recipients and its message."""

    def __init__(self, unknown=()):
        self.mails, self._unknown, port = [], unknown, free_port()
        self._controller = Controller(self, hostname="127.0.0.1", port=port)
        self.route = f"mailto://127.0.0.1:{port}?from=platform@example.org&smtp=127.0.0.1&mode=insecure"

    async def handle_RCPT(self, _server, _session, envelope, address, _options):
        if address in self._unknown:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, _server, _session, envelope):
        self.mails.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=email.policy.default)))
        return "250 OK"

    def __enter__(self):
        self._controller.start()
        return self

    def __exit__(self, *_error):
        self._controller.stop()
