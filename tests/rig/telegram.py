"""A stand-in for the Telegram Bot API, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:stand-in-telegram-token"
OWNER_ID = 4242


class Telegram:
    def __init__(self):
        self.sent = []
        """The body of each sendMessage that was accepted."""
        self._refusals = []

    def __enter__(self):
        stand_in = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, answer = stand_in._answer(self.path, body)
                content = json.dumps({"ok": status == 200, **answer}).encode()
                self.send_response(status)
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=[0.05], daemon=True).start()
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    @property
    def texts(self):
        return [body["text"] for body in self.sent]

    def refuse(self, status, description, **parameters):
        """The next call only."""
        answer = {"error_code": status, "description": description, "parameters": parameters}
        self._refusals.append((status, answer))

    def _answer(self, path, body):
        if path != f"/bot{TOKEN}/sendMessage":
            return 401, {"error_code": 401, "description": "Unauthorized"}
        if self._refusals:
            return self._refusals.pop(0)
        if len(body["text"].encode("utf-16-le")) > 2 * 4096:
            return 400, {"error_code": 400, "description": "Bad Request: message is too long"}
        self.sent.append(body)
        return 200, {"result": {"message_id": len(self.sent)}}
