"""A loopback stand-in for the vendors' model APIs, which plays a script.

Each request of the agent's main loop takes the next step; with none left, the model says "ok".
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# What every reply reports. `input` excludes the cached tokens.
USAGE = {"input": 100, "cache_read": 40, "output": 7}
SUMMARY = "The conversation so far was about a shop."


@dataclass
class Step:
    kind: str
    arguments: dict = field(default_factory=dict)


def say(text):
    return Step("say", {"text": text})


def shell(command):
    return Step("shell", {"command": command})


def write(path, content):
    """Create a file, with the host's own editing tool. The path is absolute."""
    return Step("write", {"path": str(path), "content": content})


def read(path):
    """Not in Codex, which reads through its shell."""
    return Step("read", {"path": str(path)})


def tool(name, **arguments):
    """Any tool, by the host's own name."""
    return Step("tool", {"name": name, "arguments": arguments})


class Mock:
    def __init__(self):
        self.steps = []
        self.usage = dict(USAGE)
        self.requests = []  # every body received, side requests included
        self.paths = []  # of every POST
        self.turns = []  # those of the main loop
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def play(self, *steps):
        self.steps.extend(steps)

    @property
    def everything(self):
        """All the text that the model was ever sent."""
        return text_of(self.requests)

    @property
    def last(self):
        """All the text of the main loop's latest request."""
        return text_of(self.turns[-1])

    def next_step(self, body, is_main):
        self.requests.append(body)
        if not is_main:
            return say(SUMMARY)
        self.turns.append(body)
        return self.steps.pop(0) if self.steps else say("ok")


def text_of(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(filter(None, map(text_of, value)))
    return value if isinstance(value, str) else ""


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_error(404)

    # The programs are given the mock as their proxy, so that nothing leaves this machine.
    do_HEAD = do_CONNECT = do_GET

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        route = self.path.partition("?")[0]
        self.server.mock.paths.append(route)
        if route == "/v1/messages":
            self._stream(_anthropic(self.server.mock, json.loads(raw)))
        elif route == "/v1/responses":
            self._stream(_openai(self.server.mock, json.loads(raw)))
        elif route == "/v1/chat/completions":
            self._stream(_chat(self.server.mock, json.loads(raw)))
        elif route.endswith(":streamGenerateContent"):
            self._stream([_gemini(self.server.mock, json.loads(raw), True)])
        elif route.endswith(":generateContent"):
            self._send("application/json", json.dumps(_gemini(self.server.mock, json.loads(raw))))
        elif route.endswith((":countTokens", "/count_tokens")):
            self._send("application/json", '{"totalTokens": 10, "input_tokens": 10}')
        else:
            self.send_error(404)

    def _stream(self, events):
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        lines = [
            f"{name}data: {json.dumps(one)}\n\n" for name, one in zip(names, events, strict=True)
        ]
        self._send("text/event-stream", "".join(lines))

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


# What the hosts call the tool of a step, and its arguments.
_SPELLINGS = {
    "shell": ("Bash", "bash", "shell", "run_shell_command"),
    "write": ("Write", "write", "write_file", "create"),
    "read": ("Read", "read", "read_file", "view"),
    "command": ("command",),
    "path": ("file_path", "filePath", "path"),
    "content": ("content", "file_text"),
}


def _call(step, schemas):
    """A step as a tool's name and arguments, spelt as in the schemas that the request offers."""
    given = step.arguments
    if step.kind == "tool":
        return given["name"], given["arguments"]

    def spelt(word, offered):
        return next(one for one in _SPELLINGS[word] if one in offered)

    name = spelt(step.kind, schemas)
    arguments = {spelt(key, schemas[name]["properties"]): value for key, value in given.items()}
    if "description" in schemas[name].get("required", ()):
        arguments["description"] = "Run it"
    return name, arguments


def _anthropic(mock, body):
    summarising = "summary of the conversation" in text_of(body["messages"][-2:])
    step = mock.next_step(body, bool(body.get("tools")) and not summarising)
    number = len(mock.requests)
    if step.kind == "say":
        block, stop = {"type": "text", "text": ""}, "end_turn"
        delta = {"type": "text_delta", "text": step.arguments["text"]}
    else:
        schemas = {one["name"]: one.get("input_schema") for one in body["tools"]}
        name, arguments = _call(step, schemas)
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        stop = "tool_use"
    usage = {
        "input_tokens": mock.usage["input"],
        "cache_read_input_tokens": mock.usage["cache_read"],
    }
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": body["model"], "usage": usage | {"output_tokens": 1}}
    end = {"delta": {"stop_reason": stop}, "usage": {"output_tokens": mock.usage["output"]}}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", **end},
        {"type": "message_stop"},
    ]


def _openai(mock, body):
    summarising = "CONTEXT CHECKPOINT COMPACTION" in text_of(body["input"][-1:])
    naming_the_session = "format" in body.get("text", {})
    step = mock.next_step(body, not (summarising or naming_the_session))
    number, given = len(mock.requests), step.arguments
    if step.kind == "say":
        content = [{"type": "output_text", "text": given["text"]}]
        item = {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
    else:
        if step.kind == "shell":
            call = f"exec_command({json.dumps({'cmd': given['command']})})"
        elif step.kind == "tool":
            call = f"{given['name']}({json.dumps(given['arguments'])})"
        else:
            added = "".join(f"+{line}\n" for line in given["content"].splitlines())
            patch = f"*** Begin Patch\n*** Add File: {given['path']}\n{added}*** End Patch"
            call = f"apply_patch({json.dumps(patch)})"
        item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec"}
        item["input"] = f"text(await tools.{call})"
    usage = {
        "input_tokens": mock.usage["input"] + mock.usage["cache_read"],
        "input_tokens_details": {"cached_tokens": mock.usage["cache_read"]},
        "output_tokens": mock.usage["output"],
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": sum(mock.usage.values()),
    }
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def _chat(mock, body):
    # OpenCode 2.x sends its tools with a request for a summary, and wants this heading in it.
    summarising = "## Objective" in text_of(body["messages"][-1:]) and "<template>" in text_of(body)
    step = mock.next_step(body, bool(body.get("tools")) and not summarising)
    step = say(f"## Objective\n- {SUMMARY}") if summarising else step
    number, given = len(mock.requests), step.arguments
    if step.kind == "say":
        delta, stop = {"content": given["text"]}, "stop"
    else:
        tools = [one["function"] for one in body["tools"] if "function" in one]
        name, arguments = _call(step, {one["name"]: one["parameters"] for one in tools})
        call = {"index": 0, "id": f"call_{number}", "type": "function"}
        call["function"] = {"name": name, "arguments": json.dumps(arguments)}
        delta, stop = {"tool_calls": [call]}, "tool_calls"
    usage = {
        "prompt_tokens": mock.usage["input"] + mock.usage["cache_read"],
        "prompt_tokens_details": {"cached_tokens": mock.usage["cache_read"]},
        "completion_tokens": mock.usage["output"],
        "total_tokens": sum(mock.usage.values()),
    }
    chunk = {"id": f"chat_{number}", "object": "chat.completion.chunk", "model": body["model"]}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": stop}], "usage": usage},
    ]


def _gemini(mock, body, is_main=False):
    step = mock.next_step(body, is_main)
    if not is_main:
        part = {"text": f"<state_snapshot>{SUMMARY}</state_snapshot>"}
    elif step.kind == "say":
        part = {"text": step.arguments["text"]}
    else:
        tools = body["tools"][0]["functionDeclarations"]
        name, arguments = _call(step, {one["name"]: one["parametersJsonSchema"] for one in tools})
        part = {"functionCall": {"name": name, "args": arguments}}
    usage = {
        "promptTokenCount": mock.usage["input"] + mock.usage["cache_read"],
        "cachedContentTokenCount": mock.usage["cache_read"],
        "candidatesTokenCount": mock.usage["output"],
        "totalTokenCount": sum(mock.usage.values()),
    }
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}
