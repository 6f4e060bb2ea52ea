"""An allow-list, method and path rules, header injection, an access log and optional redaction for mitmproxy."""

import os
import re
import time

from mitmproxy import http

SUFFIX = "." + os.environ["DOMAIN"]
OPEN_HOST = os.environ["OPEN_HOST"]
AUTHORIZATION = "Bearer " + os.environ["SECRET"]
KEY = re.compile(os.environ["KEY_PATTERN"].encode()) if os.environ["KEY_PATTERN"] else None
ALLOWED = re.compile(r"GET /v1/(?!admin/)|POST /v1/(files/[^/]*$|messages(\?|$))")

access_log = open("access.log", "a", encoding="utf-8")


def running():
    print("ready", flush=True)


def http_connect(flow):
    if not flow.request.host.endswith(SUFFIX):
        flow.response = http.Response.make(403)


def requestheaders(flow):
    head = flow.request
    if not head.host.endswith(SUFFIX) or not ALLOWED.match(f"{head.method} {head.path}"):
        flow.response = http.Response.make(403)
    elif head.host != OPEN_HOST:
        head.headers["authorization"] = AUTHORIZATION


def responseheaders(flow):
    head = flow.response
    if head.headers.get("content-type") == "text/event-stream":
        head.stream = True
    access_log.write(f"{time.time()} {flow.request.method} {flow.request.host} {flow.request.path} {head.status_code}\n")


if KEY:

    def request(flow):
        content, count = KEY.subn(b"[REDACTED]", flow.request.content)
        if count:
            flow.request.content = content

    def websocket_message(flow):
        message = flow.websocket.messages[-1]
        if message.from_client:
            message.content = KEY.sub(b"[REDACTED]", message.content)
        # mitmproxy would keep every message of the connection.
        del flow.websocket.messages[:-1]
