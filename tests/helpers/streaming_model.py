"""A scripted model for agent CLIs, which streams over three APIs.

usage: streaming_model.py FOLDER

FOLDER is used as by model.py. The plan has "turns" and "last" as in conversation.py, and:

  model   the name to answer to, if not test-model
  break   true to end each stream before its last event
"""

import http.server
import json
import pathlib
import sys
import time

import conversation
from conversation import Refusal, need

KEY = "k3y-of-the-test-server"
folder = pathlib.Path(sys.argv[1])


def halves(text):
    return text[:len(text) // 2], text[len(text) // 2:]


def anthropic(request, text, calls):
    need(request.get("thinking", {}).get("budget_tokens", 0) < request["max_tokens"],
         "max_tokens must be greater than thinking.budget_tokens")
    usage = {"input_tokens": 100, "cache_read_input_tokens": 400, "output_tokens": 1}
    yield {"type": "message_start", "message": {
        "id": f"msg_{time.time_ns()}", "type": "message", "role": "assistant", "content": [],
        "model": request["model"], "stop_reason": None, "usage": usage}}
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", text)] if text else []
    blocks += [({"type": "tool_use", "id": i, "name": name, "input": {}}, "input_json_delta",
                "partial_json", json.dumps(given)) for i, name, given in calls]
    for index, (block, kind, member, whole) in enumerate(blocks):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        for part in halves(whole):
            yield {"type": "content_block_delta", "index": index,
                   "delta": {"type": kind, member: part}}
        yield {"type": "content_block_stop", "index": index}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"},
           "usage": {"input_tokens": None, "output_tokens": 50}}
    yield {"type": "message_stop"}


def chat(request, text, calls):
    deltas = [{"content": part} for part in halves(text)]
    for index, (i, name, given) in enumerate(calls):
        first, second = halves(json.dumps(given))
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in (
            {"id": i, "type": "function", "function": {"name": name, "arguments": first}},
            {"function": {"arguments": second}})]
    for delta in deltas:
        yield {"choices": [{"delta": delta, "finish_reason": None}], "usage": None}
    if request.get("stream_options", {}).get("include_usage"):
        yield {"choices": [], "usage": {"prompt_tokens": 500, "completion_tokens": 50,
                                        "prompt_tokens_details": {"cached_tokens": 400}}}
    yield "[DONE]"


def responses(request, text, calls):
    items = [{"type": "message", "role": "assistant",
              "content": [{"type": "output_text", "text": text}]}] if text else []
    for i, name, given in calls:
        space, _, name = name.rpartition(".")
        items.append({"call_id": i, "name": name} | ({"namespace": space} if space else {}) | (
            {"type": "custom_tool_call", "input": given} if isinstance(given, str) else
            {"type": "function_call", "arguments": json.dumps(given)}))
    yield {"type": "response.created", "response": {"id": "resp_1"}}
    for index, item in enumerate(items):
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": {
        "id": "resp_1", "status": "completed", "output": items,
        "usage": {"input_tokens": 500, "output_tokens": 50, "total_tokens": 550,
                  "input_tokens_details": {"cached_tokens": 400}}}}


APIS = {"/v1/messages": anthropic, "/v1/chat/completions": chat, "/v1/responses": responses}


def answer(path, headers, request, plan):
    keys = [headers[name] for name in ("x-api-key", "authorization") if name in headers]
    need(keys in ([KEY], [f"Bearer {KEY}"]), f"Incorrect API key provided: {keys}", 401)
    need(path in APIS and request["model"] == plan.get("model", "test-model"), "not found", 404)
    need(request.get("stream") is True, "this server only streams")
    history = json.dumps(request.get("messages", request.get("input")))
    number = 0
    while f'"call_{number}_0"' in history:
        number += 1
    if request.get("tool_choice") not in ("none", {"type": "none"}):
        request.pop("tool_choice", None)  # To choose, any tool_choice forbids tools.
    text, calls, _ = conversation.choose(plan, number, request)
    return list(APIS[path](request, text, calls))


class Handler(http.server.BaseHTTPRequestHandler):
    def begin(self, status, kind):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.end_headers()

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        plan = json.loads((folder / "plan").read_text())
        with open(folder / "requests", "a") as log:
            log.write(json.dumps({"path": self.path, "headers": headers, "body": request}) + "\n")
        try:
            events = answer(self.path.partition("?")[0], headers, request, plan)
        except Refusal as refusal:
            self.begin(refusal.status, "application/json")
            self.wfile.write(json.dumps({"error": {"message": refusal.message}}).encode())
            return
        self.begin(200, "text/event-stream")
        for event in events[:-1] if plan.get("break") else events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {conversation.arguments(event)}\n\n".encode())

    def log_message(self, *arguments):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *arguments: None  # The relay hangs up at its deadline.
(folder / "requests").touch()
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
