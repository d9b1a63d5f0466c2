"""A stand-in for a vendor, on loopback. It is not a model: it repeats the prompt."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Echo(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = f"[stand-in, not a model] You said: {request['messages'][-1]['content']}"
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.end_headers()
        if not request.get("stream"):
            self.wfile.write(
                json.dumps({"choices": [{"message": {"content": answer}, "finish_reason": "stop"}]}).encode()
            )
            return
        for index, word in enumerate(answer.split(" ")):
            event = {"choices": [{"delta": {"content": " " * bool(index) + word}}]}
            self.wfile.write(f"data: {json.dumps(event)}\n\n".encode())
        self.wfile.write(b"data: [DONE]\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """Stays quiet."""


@contextmanager
def running() -> Iterator[int]:
    """Serves on a free port, and gives the port."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server.server_port
        server.shutdown()
