"""Calls the test's chat service through the proxy, knowing only what `sallyport env` set."""

import json
import os
import queue
import sys

import grpc

channel = grpc.secure_channel(sys.argv[1], grpc.ssl_channel_credentials())
metadata = [("authorization", f"Bearer {os.environ['CHAT_TOKEN']}")]

# Each message waits for the answer to the one before, so both directions must really stream.
outbox = queue.Queue()
call = channel.stream_stream("/shop.Chat/Talk")(iter(outbox.get, None), metadata=metadata, timeout=30)
heard = []
for word in (b"one", b"two"):
    outbox.put(word)
    heard.append(next(call).decode())
outbox.put(None)
list(call)

try:
    channel.unary_unary("/shop.Chat/Erase")(b"", metadata=metadata, timeout=30)
    refused = None
except grpc.RpcError as error:
    refused = error.code().name

print(json.dumps({"heard": heard, "code": call.code().name, "refused": refused}))
