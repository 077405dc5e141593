"""aiosmtpd on loopback.

usage: mail_server.py PORT plain|starttls|smtps

Saves each message as N.eml and its recipients as N.to, and makes the file "ready". With TLS it uses
cert.pem and key.pem, and wants the login pager / sesame. It refuses gone@ for good, puts off
later@, and takes 6,000 bytes at most if there is a file "small".
"""

import itertools
import pathlib
import signal
import ssl
import sys

from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

numbers = itertools.count(1)


class Mailbox:
    async def handle_RCPT(self, server, session, envelope, address, options):
        refusal = {"gone": "550 5.1.1 No such user", "later": "451 4.7.1 Greylisted"}.get(
            address.split("@")[0])
        if refusal is None:
            envelope.rcpt_tos.append(address)
        return refusal or "250 OK"

    async def handle_DATA(self, server, session, envelope):
        if set(envelope.content.replace(b"\r\n", b"")) & set(b"\r\n"):
            return "550 5.6.0 Bare CR or LF"
        number = next(numbers)
        pathlib.Path(f"{number}.eml").write_bytes(envelope.content)
        pathlib.Path(f"{number}.to").write_text(" ".join(envelope.rcpt_tos))
        return "250 OK"


def check_login(server, session, envelope, mechanism, login):
    return AuthResult(success=(login.login, login.password) == (b"pager", b"sesame"), handled=False)


port, mode = sys.argv[1:]
settings = {"data_size_limit": 6000} if pathlib.Path("small").exists() else {}
if mode != "plain":
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain("cert.pem", "key.pem")
    settings.update(authenticator=check_login, auth_required=True)
    if mode == "starttls":
        settings.update(tls_context=context, require_starttls=True)
    else:
        settings.update(ssl_context=context, auth_require_tls=False)
Controller(Mailbox(), hostname="127.0.0.1", port=int(port), **settings).start()
pathlib.Path("ready").touch()
signal.pause()
