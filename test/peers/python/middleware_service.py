"""A middleware service that shares nothing with Sallyport but proto/, so the two cannot agree on one mistake.

It replaces config["term"] by "[PYTHON]", denies content that holds "forbidden", and verifies every token.
Usage: middleware_service.py FOLDER GENERATION. The folder holds cert.pem, key.pem and jwks.json. It prints its port.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import jwt

sys.path.append(str(Path(__file__).resolve().parents[3] / "proto"))
extension = grpc.protos("extension.proto")
pb, services = grpc.protos_and_services("middleware.proto")
hooks, hook_services = grpc.protos_and_services("http_hooks.proto")

FOLDER = Path(sys.argv[1])
USE_HOOKS = sys.argv[2] == "2"
AUDIENCE = "urn:openshell:extension:middleware:python"
ISSUER = "openshell-gateway:openshell"
LIMIT = 4 * 1024 * 1024
FORBIDDEN = b"forbidden"
REASON = "python_says_no"


def require(condition, call, what):
    if not condition:
        call.abort(grpc.StatusCode.FAILED_PRECONDITION, f"expected {what}")


def authenticate(call, context=None, any_caller=False):
    """With a context the caller must be that sandbox's supervisor, and otherwise the gateway."""
    token = dict(call.invocation_metadata()).get("authorization", "").removeprefix("Bearer ")
    try:
        header = jwt.get_unverified_header(token)
        key = jwt.PyJWKSet.from_dict(json.loads((FOLDER / "jwks.json").read_text()))[header["kid"]]
        required = {"require": ["exp", "iat", "jti", "sub"], "strict_aud": True}
        claims = jwt.decode(token, key, algorithms=["EdDSA"], audience=AUDIENCE, issuer=ISSUER, options=required)
    except (jwt.PyJWTError, KeyError) as error:
        call.abort(grpc.StatusCode.UNAUTHENTICATED, str(error))
    expected = ("gateway", ISSUER, None)
    if context is not None or (any_caller and claims["caller_kind"] == "supervisor"):
        sandbox_id = claims.get("sandbox_id") if context is None else context.sandbox_id
        expected = ("supervisor", f"spiffe://openshell/sandbox/{sandbox_id}", sandbox_id)
    require(header["typ"] == "openshell-ext+jwt", call, "an extension token")
    require((claims["caller_kind"], claims["sub"], claims.get("sandbox_id")) == expected, call, expected)


def redact(data, config):
    return data.replace(config["term"].encode(), b"[PYTHON]")


def stamp(context, target):
    """A header that shows what the service was told."""
    value = f"{context.sandbox_id} {target.method} {target.scheme}://{target.host}{target.path}?{target.query}"
    write = pb.WriteHeader(name="x-python", value=value, on_existing=pb.EXISTING_HEADER_ACTION_OVERWRITE)
    return [pb.HeaderMutation(write=write)]


def take(events, kind, call):
    event = next(events, None)
    require(event is not None and event.WhichOneof("event") == kind, call, kind)
    return getattr(event, kind)


class Middleware(services.SupervisorMiddlewareServicer):
    def Describe(self, request, call):
        authenticate(call, any_caller=True)
        needed = ["openshell.supervisor-middleware.contract"]
        needed += ["openshell.supervisor-middleware.http-hooks"] if USE_HOOKS else []
        require(request.gateway.protocol_version.major == 1, call, "version 1")
        require(set(needed) <= set(request.gateway.supported_capabilities), call, needed)
        pairs = [
            (pb.SUPERVISOR_MIDDLEWARE_OPERATION_HTTP_REQUEST, pb.SUPERVISOR_MIDDLEWARE_PHASE_PRE_CREDENTIALS),
            (pb.SUPERVISOR_MIDDLEWARE_OPERATION_HTTP_RESPONSE, pb.SUPERVISOR_MIDDLEWARE_PHASE_PRE_RETURN),
            (pb.SUPERVISOR_MIDDLEWARE_OPERATION_WEBSOCKET_MESSAGE, pb.SUPERVISOR_MIDDLEWARE_PHASE_PRE_CREDENTIALS),
        ]
        return pb.MiddlewareManifest(
            name="python",
            expected_audience=AUDIENCE,
            bindings=[
                pb.MiddlewareBinding(operation=op, phase=phase, max_payload_bytes=LIMIT, request_timeout={"seconds": 20})
                for op, phase in pairs
            ],
            extension=extension.PeerMetadata(
                protocol_version={"major": 1},
                implementation_name="python",
                implementation_version="1",
                supported_capabilities=needed,
                required_capabilities=needed,
            ),
        )

    def ValidateConfig(self, request, call):
        authenticate(call)
        return pb.ValidateConfigResponse(valid="term" in request.config, reason="term is required")

    def EvaluateHttpRequest(self, request, call):
        authenticate(call, request.context)
        require(not USE_HOOKS, call, "hooks")
        if FORBIDDEN in request.body:
            return pb.HttpRequestResult(decision=pb.DECISION_DENY, reason_code=REASON)
        return pb.HttpRequestResult(
            decision=pb.DECISION_ALLOW,
            body=redact(request.body, request.config),
            has_body=True,
            header_mutations=stamp(request.context, request.target),
        )

    def EvaluateWebSocketSession(self, events, call):
        preflight = take(events, "preflight", call)
        authenticate(call, preflight.context)
        yield pb.WebSocketSessionEventResult(preflight_decision={"action": pb.WEB_SOCKET_PREFLIGHT_ACTION_INSPECT})
        take(events, "session_start", call)
        for event in events:
            if event.HasField("session_end"):
                return
            require(event.message.HasField("text"), call, "a text message")
            data = event.message.text.encode()
            verdict = {"decision": pb.DECISION_ALLOW, "text": redact(data, preflight.config).decode()}
            if FORBIDDEN in data:
                verdict = {"decision": pb.DECISION_DENY, "reason_code": REASON}
            yield pb.WebSocketSessionEventResult(message_result={"sequence": event.message.sequence, **verdict})


class Responses(services.HttpResponsePreReturnServicer):
    def Evaluate(self, events, call):
        preflight = take(events, "preflight", call)
        authenticate(call, preflight.context)
        require(not USE_HOOKS, call, "hooks")
        liking = [pb.HTTP_RESPONSE_BODY_MODE_WHOLE_BODY_BYTES, pb.HTTP_RESPONSE_BODY_MODE_STREAM_BYTES]
        mode = next((m for m in liking if m in preflight.permitted_body_modes), pb.HTTP_RESPONSE_BODY_MODE_HEADERS_ONLY)
        inspect = {"body_mode": mode, "header_mutations": stamp(preflight.context, preflight.target)}
        yield pb.HttpResponseEventResult(preflight_result={"inspect": inspect})

        sequence, last = 0, mode == pb.HTTP_RESPONSE_BODY_MODE_HEADERS_ONLY
        while not last:
            unit = take(events, "body", call)
            sequence, last = sequence + 1, unit.end_of_stream
            require(unit.sequence == sequence and unit.HasField("data"), call, f"unit {sequence}")
            if FORBIDDEN in unit.data:
                result = {"sequence": sequence, "block_delivery": {}, "reason_code": REASON}
                yield pb.HttpResponseEventResult(body_result=result)
                return
            transform = {"data": redact(unit.data, preflight.config)}
            yield pb.HttpResponseEventResult(body_result={"sequence": sequence, "transform": transform})
        if sequence > 0:
            take(events, "trailers", call)
            yield pb.HttpResponseEventResult(trailers_result={})


class Hooks(hook_services.HttpHooksServicer):
    def EvaluateHttpRequestHook(self, events, call):
        return (hooks.HttpRequestHookResult(**result) for result in self.hook(events, call, "request", "deny"))

    def EvaluateHttpResponseHook(self, events, call):
        results = self.hook(events, call, "response", "block_delivery")
        return (hooks.HttpResponseHookResult(**result) for result in results)

    def hook(self, events, call, head, deny):
        preflight = take(events, "preflight", call)
        authenticate(call, preflight.context)
        require(USE_HOOKS, call, "generation 1")
        headers = {"header_mutations": stamp(preflight.context, getattr(preflight, head).target)}
        denial = {deny: {"diagnostics": {"reason_code": REASON}}}

        if hooks.HTTP_BODY_MODE_WHOLE_BODY in preflight.permitted_body_modes:
            mode = {"whole_body": {"max_body_bytes": preflight.limits.max_whole_body_bytes}}
            yield {"preflight_result": {"inspect": mode, **headers}}
            take(events, "begin", call)
            data = take(events, "whole_body", call).data
            yield denial if FORBIDDEN in data else {"whole_body_result": {"replacement": redact(data, preflight.config)}}
        elif hooks.HTTP_BODY_MODE_DUPLEX in preflight.permitted_body_modes:
            yield {"preflight_result": {"inspect": {"duplex": {}}, **headers}}
            take(events, "begin", call)
            yield {"output_start": {}}
            for event in events:
                if not event.HasField("input_chunk"):
                    require(event.HasField("input_end"), call, "input_end")
                    yield {"finish": {}}
                    return
                yield {"output_chunk": {"data": redact(event.input_chunk.data, preflight.config)}}
        else:
            yield {"preflight_result": {"continue_without_body": {}, **headers}}


options = [
    ("grpc.max_receive_message_length", 4_493_376),
    # The proxy pings every 10 s, even when idle, and by default grpcio hangs up on that.
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", 5000),
]
server = grpc.server(ThreadPoolExecutor(32), options=options)
services.add_SupervisorMiddlewareServicer_to_server(Middleware(), server)
services.add_HttpResponsePreReturnServicer_to_server(Responses(), server)
hook_services.add_HttpHooksServicer_to_server(Hooks(), server)
identity = ((FOLDER / "key.pem").read_bytes(), (FOLDER / "cert.pem").read_bytes())
port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([identity]))
server.start()
print(port, flush=True)
server.wait_for_termination()
