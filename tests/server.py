"""A loopback HTTP server that answers from a script, byte for byte."""

import json
import socket
import struct
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field

RESET = object()
"""As a reply, or among its chunks: abort the connection."""
STALL = object()
"""In a reply's chunks: wait until the client leaves."""


@dataclass
class Reply:
    """A body is JSON, bytes, or a list of chunks. A number among the chunks is a pause."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Received:
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class Server:
    def __init__(self, tls=None):
        self.script = []
        """Replies, or functions from a request to one. The last is repeated."""
        self.requests = []
        self.connections = self.open = self.busy = self.most_busy = 0
        self._tls, self._lock = tls, threading.Lock()
        self._listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
        self.port = self._listener.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._accept, daemon=True).start()

    def answer(self, *replies):
        self.script = list(replies)
        return self

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _count(self, name, change):
        with self._lock:
            setattr(self, name, getattr(self, name) + change)
            self.most_busy = max(self.most_busy, self.busy)

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._count("connections", 1)
                self._count("open", 1)
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        try:
            client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client = self._tls.wrap_socket(client, server_side=True) if self._tls else client
            with client.makefile("rb") as reader:
                while (request := self._read(reader)) and self._respond(client, request):
                    pass
        except OSError:
            pass
        finally:
            client.close()
            self._count("open", -1)

    def _read(self, reader):
        if not (line := reader.readline()):
            return None
        headers = {}
        while (header := reader.readline().decode()).strip():
            name, _, value = header.partition(":")
            headers[name.lower()] = value.strip()
        body = reader.read(int(headers.get("content-length", 0)))
        return Received(line.split()[1].decode(), headers, body, time.monotonic())

    def _respond(self, client, request):
        with self._lock:
            self.requests.append(request)
            reply = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        self._count("busy", 1)
        reply = reply(request) if callable(reply) else reply
        if reply is RESET:
            self._count("busy", -1)
            return False
        reply = reply if isinstance(reply, Reply) else Reply(reply)
        time.sleep(reply.delay)
        self._count("busy", -1)
        body = json.dumps(reply.body).encode() if isinstance(reply.body, dict) else reply.body
        whole = isinstance(body, bytes)
        headers = {"content-type": "application/json" if whole else "text/event-stream"} | reply.headers
        headers |= {"content-length": len(body)} if whole else {"transfer-encoding": "chunked"}
        head = f"HTTP/1.1 {reply.status} X\r\n" + "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        client.sendall(f"{head}\r\n".encode() + (body if whole else b""))
        for chunk in () if whole else body:
            if chunk is RESET:
                client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
                return False
            if chunk is STALL:
                client.recv(1)
                return False
            if isinstance(chunk, float):
                time.sleep(chunk)
            elif chunk:
                client.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if not whole:
            client.sendall(b"0\r\n\r\n")
        return True
