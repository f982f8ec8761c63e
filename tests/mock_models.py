"""One server that answers "Done." in the streaming APIs of Anthropic, OpenAI and Gemini."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEXT = "Done."


def anthropic_events():
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": TEXT}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events():
    content = [{"type": "output_text", "text": TEXT}]
    item = {"type": "message", "role": "assistant", "id": "m", "content": content}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


def gemini_events():
    content = {"role": "model", "parts": [{"text": TEXT}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


ROUTES = {
    "/messages": anthropic_events,
    "/responses": openai_events,
    ":streamGenerateContent": gemini_events,
}


@contextmanager
def mock_model(on_request):
    """Gives its address. `on_request` gets the text of each request, before that is answered."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"])).decode()
            routes = [it for end, it in ROUTES.items() if self.path.split("?")[0].endswith(end)]
            if not routes:
                return self.send_error(404)
            on_request(body)
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in routes[0]():
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
