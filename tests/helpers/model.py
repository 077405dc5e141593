"""A model server on loopback that speaks three APIs, and refuses what the real services refuse.

usage: model.py FOLDER

Writes its port to FOLDER/port and each request, as a JSON line, to FOLDER/requests. There,
"upset" says that it met "always" or "hang". The key is KEY.
FOLDER/plan, if there is one, is a JSON object, read afresh for each request:

  answer   members to lay over the usual answer; a null removes one
  text     the whole text of the answer instead
  end      "cut" or "refused"
  usage    false to report none
  script   replies for the next requests, one each: {status, body, headers}, or "drop"
  always   such a reply for every request
  hang     text; a request that holds it is not answered while the plan says so
  formats  the structured outputs that it takes, of "schema" and "json"
  reasoning  true to refuse max_tokens, as OpenAI's reasoning models do
  turns    what it does when it is offered tools; see conversation.py
  roles    for each role's name, members to lay over the plan
"""

import http.server
import json
import pathlib
import sys
import threading
import time

import conversation
from conversation import Refusal, need

KEY = "k3y-of-the-test-server"
ANSWER = {"importance": "high", "type": "capacity", "summary": "The model's words.", "wake": True}
BOUNDS = {"minimum", "maximum", "minLength", "maxLength", "maxItems"}

folder = pathlib.Path(sys.argv[1])
lock = threading.Lock()
script_used = {}


def read_plan():
    try:
        return json.loads((folder / "plan").read_text())
    except FileNotFoundError:
        return {}


def check_fields(request, allowed):
    for name in request:
        need(name in allowed.split(), f"{name}: Extra inputs are not permitted")
    need(request.get("model") == "test-model", "model not found", 404)


def check_schema(schema):
    need(not BOUNDS & set(schema), "bounds are not supported in a schema")
    if schema.get("type") == "object":
        need(schema.get("additionalProperties") is False, "additionalProperties must be false")
        need(set(schema.get("required", [])) == set(schema["properties"]), "all must be required")
        for member in schema["properties"].values():
            check_schema(member)


def check_format(plan, kind, field, schema, prompt):
    need(kind in plan.get("formats", ["schema", "json"]), f"{field}: this type is not supported")
    if kind == "schema":
        check_schema(schema)
    else:
        need("json" in prompt.lower(), "the messages must contain the word 'json'")


def check_turns(messages, roles):
    need(messages and messages[-1]["role"] == "user", "assistant prefill is not supported")
    for message in messages:
        need(message["role"] in roles and message["content"], "bad role, or empty content")


def check_bearer(headers):
    need(headers.get("authorization") == f"Bearer {KEY}", "Incorrect API key provided", 401)


def anthropic(headers, request, plan, text):
    keys = [headers[name] for name in ("x-api-key", "authorization") if name in headers]
    need(keys in ([KEY], [f"Bearer {KEY}"]), f"invalid x-api-key {keys}", 401)
    need(headers.get("anthropic-version") == "2023-06-01", "anthropic-version is required")
    check_fields(request, "model max_tokens system messages output_config metadata "
                          "tools tool_choice cache_control")
    need(isinstance(request.get("max_tokens"), int), "max_tokens: Field required")
    check_turns(request["messages"], ("user", "assistant"))
    if "format" in request.get("output_config", {}):
        shape = request["output_config"]["format"]
        need(set(shape) == {"type", "schema"} and shape["type"] == "json_schema", "bad shape")
        check_format(plan, "schema", "output_config.format", shape["schema"], "")
    return {
        "type": "message",
        "content": [
            {"type": "thinking", "thinking": "", "signature": "x"},
            {"type": "text", "text": text},
        ],
        "stop_reason": {"cut": "max_tokens", "refused": "refusal"}.get(plan.get("end"), "end_turn"),
        "usage": {"input_tokens": 100, "cache_read_input_tokens": 400, "output_tokens": 50,
                  "cache_creation_input_tokens": None},
    }


def chat(headers, request, plan, text):
    check_bearer(headers)
    check_fields(request, "model messages max_tokens max_completion_tokens response_format "
                          "tools tool_choice")
    need(not (plan.get("reasoning") and "max_tokens" in request),
         "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    need(("max_tokens" in request) != ("max_completion_tokens" in request), "one cap is needed")
    if "tools" not in request and not conversation.role_of(request):
        check_turns(request["messages"], ("system", "user", "assistant"))
    shape = request.get("response_format")
    if shape and shape["type"] == "json_schema":
        need(shape["json_schema"]["name"] and shape["json_schema"]["strict"], "bad shape")
        check_format(plan, "schema", "response_format", shape["json_schema"]["schema"], "")
    elif shape:
        need(shape == {"type": "json_object"}, "bad shape")
        check_format(plan, "json", "response_format", None, json.dumps(request["messages"]))
    message = {"role": "assistant", "content": text, "reasoning_content": '{"importance":"info"}'}
    if plan.get("end") == "refused":
        message.update(content=None, refusal="No.")
    return {
        "choices": [{"message": message,
                     "finish_reason": "length" if plan.get("end") == "cut" else "stop"}],
        "usage": {"prompt_tokens": 500, "completion_tokens": 50,
                  "prompt_tokens_details": {"cached_tokens": 400}},
    }


def responses(headers, request, plan, text):
    check_bearer(headers)
    check_fields(request, "model instructions input max_output_tokens store text "
                          "tools tool_choice include")
    need(request["max_output_tokens"] >= 16, "max_output_tokens is below the minimum")
    if "tools" not in request and not conversation.role_of(request):
        check_turns(request["input"], ("user", "assistant"))
    shape = request.get("text", {}).get("format")
    if shape and shape["type"] == "json_schema":
        need(shape["name"] and shape["strict"], "bad shape")
        check_format(plan, "schema", "text.format", shape["schema"], "")
    elif shape:
        check_format(plan, "json", "text.format", None, json.dumps(request["input"]))
    part = {"type": "output_text", "text": text}
    if plan.get("end") == "refused":
        part = {"type": "refusal", "refusal": "No."}
    return {
        "status": "incomplete" if plan.get("end") == "cut" else "completed",
        "output": [{"type": "reasoning", "summary": []}, {"type": "message", "content": [part]}],
        "usage": {"input_tokens": 500, "output_tokens": 50,
                  "input_tokens_details": {"cached_tokens": 400}},
    }


APIS = {"/v1/messages": anthropic, "/v1/chat/completions": chat, "/v1/responses": responses}


def scripted(plan):
    name = json.dumps(plan.get("script", []))
    with lock:
        script_used[name] = used = script_used.get(name, -1) + 1
    return plan["script"][used] if used < len(plan.get("script", [])) else plan.get("always")


def serve(path, headers, request, plan):
    role = conversation.role_of(request)
    plan = {**plan, **plan.get("roles", {}).get(role, {})}
    answer = {**ANSWER, **plan.get("answer", {})}
    text = plan.get("text", json.dumps({k: v for k, v in answer.items() if v is not None}))
    try:
        need(path in APIS, "no such path", 404)
        need(headers.get("content-type") == "application/json", "bad content-type")
        body = APIS[path](headers, request, plan, text)
        need(request.get("tools") != [], "tools: the list must not be empty")
        if "tools" in request or role:
            request = {"tools": [], **request}
            body.update(getattr(conversation, APIS[path].__name__)(request, plan))
    except Refusal as refusal:
        error = {"type": "invalid_request_error", "message": refusal.message}
        return {"status": refusal.status, "body": {"error": error}}
    if plan.get("usage") is False:
        del body["usage"]
    return scripted(plan) or {"status": 200, "body": body, "headers": {"request-id": "req_1"}}


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        text = self.rfile.read(int(self.headers["Content-Length"])).decode()
        headers = {name.lower(): value for name, value in self.headers.items()}
        entry = {"path": self.path, "headers": headers, "body": json.loads(text), "at": time.time()}
        entry["role"] = conversation.role_of(entry["body"])
        plan = read_plan()
        entry["upset"] = plan.get("hang", "\0") in text or "always" in plan
        with lock, open(folder / "requests", "a") as log:
            log.write(json.dumps(entry) + "\n")
        while plan.get("hang", "\0") in text:
            time.sleep(0.02)
            plan = read_plan()
        reply = serve(self.path, headers, entry["body"], plan)
        if reply == "drop":
            self.close_connection = True
            return
        body = reply.get("body", {})
        body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(reply["status"])
        for name, value in {**reply.get("headers", {}), "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # The judge hangs up at deadlines.
            super().handle_error(request, client_address)


server = Server(("127.0.0.1", 0), Handler)
(folder / "requests").touch()
(folder / "port").write_text(str(server.server_port))
server.serve_forever()
