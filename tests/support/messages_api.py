"""A loopback stand-in for the Messages API and for chat completions, for the real SDKs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MessagesApi:
    """Answers each request with `status`, and with `answer(request)` as the model's text.

    `errors` come first: each is a status, a message and headers, for one request.
    """

    def __init__(self):
        self.requests, self.headers, self.errors = [], [], []
        self.context = 1_000_000  # chat completions read no more tokens than this
        self.status, self.stop_reason, self.hangs = 200, "end_turn", False
        self.answer = lambda request: {"proposals": [], "dropped": []}
        self._closing = threading.Event()
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                api.requests.append(request)
                api.headers.append(self.headers)
                if api.hangs:
                    api._closing.wait(30)
                    return
                status, message, headers = api.errors.pop(0) if api.errors else api._standing()
                reply = api._chat if self.path.endswith("/chat/completions") else api._reply
                error = {"type": "error", "error": {"type": "api_error", "message": message}}
                body = json.dumps(reply(request) if status == 200 else error).encode()
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def _standing(self):
        return self.status, "no", {"Retry-After": "0.001"}

    def _text(self, request):
        answer = self.answer(request)
        return answer if isinstance(answer, str) else json.dumps(answer)

    def _chat(self, request):
        tokens = sum(len(message["content"]) for message in request["messages"]) // 3
        finish = {"end_turn": "stop", "max_tokens": "length"}.get(
            self.stop_reason, self.stop_reason
        )
        return {
            "choices": [{"message": {"content": self._text(request)}, "finish_reason": finish}],
            "usage": {"prompt_tokens": min(tokens, self.context)},
        }

    def _reply(self, request):
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [{"type": "text", "text": self._text(request)}],
            "stop_reason": self.stop_reason,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
