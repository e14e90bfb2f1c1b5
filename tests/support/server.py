"""A mock HTTP server on the loopback interface, which plays scripted replies and keeps what it was asked."""

import json
import ssl
import subprocess
import threading
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: Message
    body: bytes

    @property
    def form(self):
        """The fields of the query string, or of a posted form."""
        return dict(parse_qsl(self.body.decode() or urlsplit(self.target).query))


@dataclass
class Reply:
    body: object = b""  # bytes, text, or anything else as JSON
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut_at: int | None = None  # only so many bytes of the body are sent
    hangs: bool = False  # and the connection then stays open in silence

    def encoded(self):
        if isinstance(self.body, bytes):
            return self.body
        return (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.reply_to(Request(self.command, self.path, self.headers, sent))
        body = reply.encoded()
        self.send_response(reply.status)
        for name, value in {"Content-Length": len(body), **reply.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body[: reply.cut_at])
        self.close_connection = reply.cut_at is not None
        if reply.hangs:
            self.server.closing.wait()

    def do_GET(self):
        self.answer()

    def do_POST(self):
        self.answer()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """Gives its replies in turn, and the last from then on. One may be a function of the request."""

    def __init__(self, *replies, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests = replies, []
        self.asked, self.closing, self.lock = threading.Event(), threading.Event(), threading.Lock()
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate, certificate.with_suffix(".key"))
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply_to(self, request):
        with self.lock:
            reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
            self.requests.append(request)
        self.asked.set()
        return reply(request) if callable(reply) else reply

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def make_certificate(folder):
    """A self-signed certificate for 127.0.0.1, with its key beside it."""
    path = folder / "server.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = "-subj /CN=mock -addext subjectAltName=IP:127.0.0.1"
    files = ["-out", path, "-keyout", path.with_suffix(".key")]
    subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
    return path
