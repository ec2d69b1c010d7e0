"""A loopback server that answers as OpenAI's Chat Completions and Responses APIs do."""

import itertools
import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "stub-model"
FAILURE = object()  # a reply: status 400, with an error that quotes the whole request


class StubModel:
    """Gives the replies that `will_say` queued: a text, `(tool, arguments)` or `FAILURE`."""

    def __init__(self):
        self.ids = []
        self._replies = deque()
        self._numbers = itertools.count(1)
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, kind, body = model._answer(self.path, request)
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.send_header("Content-Length", len(body.encode()))
                self.end_headers()
                self.wfile.write(body.encode())

            def log_message(self, *_arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_exception):
        self._server.shutdown()
        self._server.server_close()

    def will_say(self, *replies):
        self._replies.extend(replies)

    def _answer(self, path, request):
        reply, number = self._replies.popleft(), next(self._numbers)
        if reply is FAILURE:
            error = {"message": f"Cannot answer {request}", "type": "invalid_request_error"}
            return 400, "application/json", json.dumps({"error": error})
        self.ids.append(f"reply-{number}")
        if path.endswith("/responses"):
            return 200, "application/json", json.dumps(_response(reply, number))
        head = {"id": self.ids[-1], "created": 1, "model": MODEL}
        usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
        message, reason = _message(reply, number)
        if not request.get("stream"):
            choice = {"index": 0, "message": message, "finish_reason": reason}
            whole = head | {"object": "chat.completion", "choices": [choice], "usage": usage}
            return 200, "application/json", json.dumps(whole)
        chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in _deltas(message)]
        chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}]
        chunks += [{"choices": [], "usage": usage}]
        lines = [json.dumps(head | {"object": "chat.completion.chunk"} | one) for one in chunks]
        return 200, "text/event-stream", "".join(f"data: {one}\n\n" for one in [*lines, "[DONE]"])


def _message(reply, number):
    if isinstance(reply, str):
        return {"role": "assistant", "content": reply}, "stop"
    function = {"name": reply[0], "arguments": json.dumps(reply[1])}
    call = {"id": f"call_{number}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"


def _deltas(message):
    if text := message["content"]:
        return [{"role": "assistant", "content": text[:5]}, {"content": text[5:]}]
    return [{"role": "assistant", "tool_calls": [{"index": 0} | message["tool_calls"][0]]}]


def _response(reply, number):
    if isinstance(reply, str):
        content = [{"type": "output_text", "text": reply, "annotations": []}]
        item = {"type": "message", "role": "assistant", "content": content}
    else:
        item = {"type": "function_call", "call_id": f"call_{number}", "name": reply[0]}
        item["arguments"] = json.dumps(reply[1])
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    usage |= {"input_tokens_details": {"cached_tokens": 0}}
    usage |= {"output_tokens_details": {"reasoning_tokens": 0}}
    return {
        "id": f"reply-{number}",
        "object": "response",
        "created_at": 1,
        "model": MODEL,
        "status": "completed",
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "output": [item | {"id": f"item-{number}", "status": "completed"}],
        "usage": usage,
    }
