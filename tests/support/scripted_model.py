"""A loopback server that plays a model, over chat completions, Anthropic's messages and the Responses stream.

    with scripted_model(lambda request: {"claims": []}) as model:
        settings = ProviderSettings(kind="openai", model="scripted", url=model.url)

`reply(request)` returns a JSON-able object, a raw str, or a `Stopped`, `ToolCall`, `Failure` or `Response`.
"""

import json
import threading
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

INPUT_TOKENS = 120
OUTPUT_TOKENS = 30
CLAUDE_OUTPUT_TOOL = "StructuredOutput"


@dataclass
class Response:
    """An HTTP response, sent as it is. The body is a str or a JSON-able object."""

    status: int
    headers: dict = field(default_factory=dict)
    body: object = ""


class Failure(Response):
    """One with an error's status."""


@dataclass
class Stopped:
    """A reply that ends early, because it is "cut" or "refused"."""

    reason: str
    text: str = ""


@dataclass
class ToolCall:
    name: str
    arguments: dict
    namespace: str | None = None


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        standing = [_text(self.body.get(name)) for name in ("system", "instructions")]
        return "\n".join(filter(None, standing + self._said_by("system", "developer")))

    @property
    def data(self):
        """The last thing that the user said."""
        return self._said_by("user")[-1]

    @property
    def tools(self):
        """Codex lists them among the input for some models."""
        listed = [self.body, *self._messages]
        return [tool for holder in listed for tool in holder.get("tools") or []]

    @property
    def tool_results(self):
        """Each as text, whichever way the agent wraps it."""
        blocks = [*self._messages]
        for message in self._messages:
            blocks += message["content"] if isinstance(message.get("content"), list) else []
        fields = {"function_call_output": "output", "tool_result": "content"}
        return [_text(block[fields[block["type"]]]) for block in blocks if block.get("type") in fields]

    @property
    def conversation(self):
        """Every message's text, without the results of tools."""
        return "\n".join(self._said_by("system", "developer", "user", "assistant"))

    @property
    def schema(self):
        formats = (
            self.body.get("response_format", {}).get("json_schema"),
            self.body.get("output_config", {}).get("format"),
            self.body.get("text", {}).get("format"),
            *(
                {"schema": tool["input_schema"]}
                for tool in self.tools
                if tool.get("name") == CLAUDE_OUTPUT_TOOL
            ),
        )
        return next((found["schema"] for found in formats if found), None)

    @property
    def schema_name(self):
        return self.schema and self.schema.get("title")

    @property
    def _messages(self):
        return self.body.get("messages") or self.body.get("input") or []

    def _said_by(self, *roles):
        return [_text(message.get("content")) for message in self._messages if message.get("role") in roles]


def _text(content):
    if isinstance(content, list):
        return "\n".join(block.get("text", "") for block in content)
    return content or ""


class ScriptedModel:
    def __init__(self, reply):
        self.reply = reply
        self.requests = []
        self.errors = []
        self.other_paths = {}
        """What to answer outside the model's API, by path: a `Response`, or a function of the body."""
        self.closing = threading.Event()
        """A reply that must never come waits for this."""
        self.port = None

    @property
    def origin(self):
        return f"http://127.0.0.1:{self.port}"

    @property
    def url(self):
        return f"{self.origin}/v1"

    @contextmanager
    def serving(self, listener=None):
        """Answers on a new port, or on a socket that already listens, such as one in another namespace."""
        server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=listener is None)
        if listener:
            server.socket.close()
            server.socket = listener
        server.model = self
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with ExitStack() as stack:
            stack.callback(server.server_close)
            stack.callback(server.shutdown)
            yield server.socket.getsockname()[1]


@contextmanager
def scripted_model(reply=lambda request: "OK"):
    model = ScriptedModel(reply)
    with model.serving() as model.port:
        try:
            yield model
        finally:
            model.closing.set()
    if model.errors:  # Or a mistake in a script would pass for an outage.
        raise model.errors[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server.model
        content = self.rfile.read(int(self.headers["Content-Length"]))
        path = urlsplit(self.path).path
        if path not in _DIALECTS:
            answer = model.other_paths.get(path, Failure(404))
            return self._send(answer(content) if callable(answer) else answer)
        request = Request(
            path, {name.lower(): value for name, value in self.headers.items()}, json.loads(content)
        )
        model.requests.append(request)
        try:
            reply = model.reply(request)
            response = reply if isinstance(reply, Response) else _DIALECTS[path](request, reply)
        except Exception as error:
            model.errors.append(error)
            response = Failure(400)
        return self._send(response)

    def do_GET(self):
        self._send(self.server.model.other_paths.get(urlsplit(self.path).path, Failure(404)))

    def _send(self, response):
        content = _written(response.body).encode()
        headers = {"Content-Type": "application/json", "Content-Length": len(content), **response.headers}
        with suppress(ConnectionError):  # The caller gave up.
            self.send_response(response.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass


def _written(reply):
    if isinstance(reply, Stopped):
        return reply.text
    return reply if isinstance(reply, str) else json.dumps(reply)


def _stream(events):
    body = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
    return Response(200, {"Content-Type": "text/event-stream"}, body)


def _call_id(request):
    return f"call_{len(request._messages)}"


def _chat_completion(request, reply):
    message, finish = {"role": "assistant", "content": None}, "stop"
    match reply:
        case ToolCall(name, arguments):
            function = {"name": name, "arguments": json.dumps(arguments)}
            message["tool_calls"] = [{"id": _call_id(request), "type": "function", "function": function}]
            finish = "tool_calls"
        case Stopped("refused", text):
            message["refusal"] = text or "No."
        case _:
            message["content"] = _written(reply)
            finish = "length" if isinstance(reply, Stopped) else "stop"
    choice = {"index": 0, "message": message, "finish_reason": finish}
    usage = {"prompt_tokens": INPUT_TOKENS, "completion_tokens": OUTPUT_TOKENS}
    return Response(200, body={"object": "chat.completion", "choices": [choice], "usage": usage})


def _anthropic_message(request, reply):
    if isinstance(reply, dict) and any(tool.get("name") == CLAUDE_OUTPUT_TOOL for tool in request.tools):
        reply = ToolCall(CLAUDE_OUTPUT_TOOL, reply)
    if isinstance(reply, ToolCall):
        block = {"type": "tool_use", "id": _call_id(request), "name": reply.name, "input": reply.arguments}
        stop = "tool_use"
    else:
        block = {"type": "text", "text": _written(reply)}
        stop = (
            {"cut": "max_tokens", "refused": "refusal"}[reply.reason]
            if isinstance(reply, Stopped)
            else "end_turn"
        )
    message = {
        "id": f"msg_{len(request._messages)}",
        "type": "message",
        "role": "assistant",
        "model": request.body["model"],
        "content": [block],
        "stop_reason": stop,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    }
    return _stream(_anthropic_events(message)) if request.body.get("stream") else Response(200, body=message)


def _anthropic_events(message):
    [block] = message["content"]
    if block["type"] == "text":
        empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
    else:
        empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    return [
        {"type": "message_start", "message": message | {"content": [], "stop_reason": None}},
        {"type": "content_block_start", "index": 0, "content_block": block | empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": message["stop_reason"]},
            "usage": message["usage"],
        },
        {"type": "message_stop"},
    ]


def _response(request, reply):
    if isinstance(reply, ToolCall):
        item = {"type": "function_call", "call_id": _call_id(request), "name": reply.name}
        item |= {"arguments": json.dumps(reply.arguments), "namespace": reply.namespace}
    else:
        content = [{"type": "output_text", "text": _written(reply)}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS}
    response = {"id": "resp_1", "usage": usage | {"total_tokens": INPUT_TOKENS + OUTPUT_TOKENS}}
    ending = {"type": "response.completed", "response": response}
    if isinstance(reply, Stopped):
        details = {"reason": {"cut": "max_output_tokens", "refused": "content_filter"}[reply.reason]}
        ending = {"type": "response.incomplete", "response": response | {"incomplete_details": details}}
    created = {"type": "response.created", "response": {"id": "resp_1"}}
    return _stream([created, {"type": "response.output_item.done", "item": item}, ending])


_DIALECTS = {
    "/v1/chat/completions": _chat_completion,
    "/v1/messages": _anthropic_message,
    "/v1/responses": _response,
}
