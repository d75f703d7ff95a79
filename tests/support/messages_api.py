"""A loopback stand-in for the Messages API, for the real SDK."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MessagesApi:
    """Answers each request with `status`, and with `answer(request)` as the model's text."""

    def __init__(self):
        self.requests = []
        self.status, self.stop_reason, self.hangs = 200, "end_turn", False
        self.answer = lambda request: {"proposals": [], "dropped": []}
        self._closing = threading.Event()
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                api.requests.append(request)
                if api.hangs:
                    api._closing.wait(30)
                    return
                body = json.dumps(api._reply(request)).encode()
                self.send_response(api.status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def _reply(self, request):
        if self.status != 200:
            return {"type": "error", "error": {"type": "api_error", "message": "no"}}
        answer = self.answer(request)
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [
                {"type": "text", "text": answer if isinstance(answer, str) else json.dumps(answer)}
            ],
            "stop_reason": self.stop_reason,
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def close(self):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
