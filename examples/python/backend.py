"""A company's backend in Python. Run it with VXP_BACKEND_SECRETS set: python backend.py PORT"""

import json
import os
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from standardwebhooks import Webhook, WebhookVerificationError

MAX_BODY_BYTES = 256 * 1024
CUSTOMERS = {"customer@example.com": "cus_1"}

# During a rotation the edge signs with each secret, so the first is enough.
webhook = Webhook(os.environ["VXP_BACKEND_SECRETS"].replace(",", " ").split()[0])
# An event can come twice. In production, store its id in the transaction that acts on it.
handled: set[str] = set()


def answer(post_id: str, kind: str, data: dict[str, Any]) -> dict[str, Any]:
    if kind == "customers.find":
        customer_id = CUSTOMERS.get(data["contact"]["value"])
        return {"customer_ids": [customer_id] if customer_id else []}
    if kind == "code.send":
        # In production, send this by email or SMS.
        print(f"To {data['contact']['value']}: {data['message']}", flush=True)
    if kind == "question.ended" and post_id not in handled:
        handled.add(post_id)
        question = data["question"]
        print(f"{data['target']['id']} is {question['state']}: {question['decision']}", flush=True)
    return {}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        length = self.headers.get("content-length", "")
        if not length.isdecimal() or int(length) > MAX_BODY_BYTES:
            return self.send_error(413)
        try:
            post = webhook.verify(self.rfile.read(int(length)), dict(self.headers))
        except (WebhookVerificationError, ValueError):
            return self.send_error(401)
        body = json.dumps(answer(self.headers["webhook-id"], post["type"], post["data"])).encode()
        self.send_response(200)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
print(f"Listening on port {server.server_port}", flush=True)
server.serve_forever()
