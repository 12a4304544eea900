"""A stand-in for the Telegram Bot API, on loopback."""

import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "123456:stand-in-telegram-token"
OWNER_ID = 4242
BOT_NAME = "stand_in_bot"


class Telegram:
    def __init__(self):
        self.sent = []
        """The body of each sendMessage that was accepted."""
        self.updates = []
        """Those that no offset has confirmed yet."""
        self.chats = {OWNER_ID: {"id": OWNER_ID, "type": "private", "first_name": "Robin"}}
        self._update_ids = itertools.count(700)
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

    def receive(self, text, sender=OWNER_ID, group=None):
        """Someone writes to the bot, in private unless a group's id is given."""
        chat = {"id": group or sender, "type": "group" if group else "private"}
        user = {"id": sender, "first_name": "Robin" if sender == OWNER_ID else "Stranger"}
        self.chats.setdefault(chat["id"], chat)
        number = next(self._update_ids)
        message = {"message_id": number, "from": user, "chat": chat, "text": text}
        self.updates.append({"update_id": number, "message": message})

    def _answer(self, path, body):
        bot, _, method = path.rpartition("/")
        if bot != f"/bot{TOKEN}":
            return 401, {"error_code": 401, "description": "Unauthorized"}
        if self._refusals:
            return self._refusals.pop(0)
        methods = {
            "getMe": self._get_me,
            "getChat": self._get_chat,
            "getUpdates": self._get_updates,
            "sendMessage": self._send_message,
        }
        if method not in methods:
            return 404, {"error_code": 404, "description": "Not Found"}
        return methods[method](body)

    def _get_me(self, _body):
        return 200, {"result": {"id": 123456, "is_bot": True, "username": BOT_NAME}}

    def _get_chat(self, body):
        if body["chat_id"] not in self.chats:
            return 400, {"error_code": 400, "description": "Bad Request: chat not found"}
        return 200, {"result": self.chats[body["chat_id"]]}

    def _get_updates(self, body):
        """It answers at once, whatever the timeout."""
        while self.updates and self.updates[0]["update_id"] < body.get("offset", 0):
            self.updates.pop(0)
        return 200, {"result": self.updates[:100]}

    def _send_message(self, body):
        if len(body["text"].encode("utf-16-le")) > 2 * 4096:
            return 400, {"error_code": 400, "description": "Bad Request: message is too long"}
        self.sent.append(body)
        return 200, {"result": {"message_id": len(self.sent)}}
