"""An MCP server of either generation, on stdio or loopback, that refuses what the protocol forbids.

usage: mcp.py stdio|http PLAN

Over HTTP it writes its port to PLAN.port, and each request, as a JSON line, to PLAN.requests.
On stdio it runs in the sandbox, so its folder and PLAN's must be in its "read".
PLAN is a JSON object:

  stateless  true for the generation of 2026; otherwise it wants a handshake
  version    the version that it answers the handshake with
  stranger   how it meets a method before the handshake: "silence" or "death"; by default an error
  banner     text to print before anything else
  events     true to answer over HTTP with server-sent events
  token      the bearer token that it wants over HTTP
  page       how many tools are on a page; "endless" never ends the list
  tools      by name: its description, inputSchema and annotations, and one of
               text     what it answers
               result   the whole result
               act      one of the functions named act_* below; by default, echo
"""

import base64
import http.server
import json
import os
import pathlib
import queue
import socket
import sys
import time
import uuid

STATELESS = "2026-07-28"
META = "io.modelcontextprotocol/"

plan_path = sys.argv[2]
plan = json.loads(pathlib.Path(plan_path).read_text())
tools = plan.get("tools", {})
version = plan.get("version", "2025-11-25")


class Refusal(Exception):
    def __init__(self, message, code=-32600, status=400):
        self.message, self.code, self.status = message, code, status


def need(condition, *refusal):
    if not condition:
        raise Refusal(*refusal)


def act_echo(peer, arguments):
    return json.dumps(arguments, ensure_ascii=False)


def act_environment(peer, arguments):
    return "\n".join(f"{name} is {value}" for name, value in sorted(os.environ.items()))


def act_headers(peer, arguments):
    return "\n".join(f"got {value.split()[-1]}" for value in peer.headers.values())


def act_read(peer, arguments):
    return pathlib.Path(arguments["path"]).read_text()


def act_write(peer, arguments):
    return str(pathlib.Path(arguments["path"]).write_text("changed"))


def act_connect(peer, arguments):
    socket.create_connection(("127.0.0.1", arguments["port"])).close()
    return "connected"


def act_long(peer, arguments):
    return "first\n" + "a line\n" * (arguments["bytes"] // 7) + "last"


def act_hang(peer, arguments):
    time.sleep(600)


def act_die(peer, arguments):
    print("out of cheese", file=sys.stderr, flush=True)
    os._exit(3)


def act_flood(peer, arguments):
    while True:
        peer.send({"method": "notifications/message", "params": {"data": "x" * 60000}})


def act_junk(peer, arguments):
    sys.stderr.write("noise\n" * 50000)
    for junk in (b"", b"\xff\x00{", b"[1]", b'{"id": 9999, "result": {}}', b"{" * 500):
        peer.write(junk)
    return "after the junk"


def act_ask(peer, arguments):
    answers = []
    for method in ("ping", "sampling/createMessage", "roots/list"):
        peer.send({"id": method, "method": method})
        answer = peer.receive()
        need(answer["id"] == method, "the answer has another id")
        answers.append(answer["result"] if "result" in answer else answer["error"]["code"])
    return json.dumps(answers)


def act_forget(peer, arguments):
    sessions.clear()
    return "forgotten"


def call(peer, parameters):
    need(parameters["name"] in tools, "Unknown tool", -32602)
    tool = tools[parameters["name"]]
    if "result" in tool:
        return tool["result"]
    try:
        act = globals()["act_" + tool.get("act", "echo")]
        text = tool["text"] if "text" in tool else act(peer, parameters["arguments"])
    except OSError as failure:
        return {"content": [{"type": "text", "text": failure.strerror}], "isError": True}
    return {"content": [{"type": "text", "text": text}]}


def list_tools(parameters):
    """The first cursor is the empty string, which is as real as any other."""
    if plan.get("page") == "endless":
        return {"tools": [], "nextCursor": "more"}
    size = plan.get("page", len(tools))
    start = size + len(parameters["cursor"]) if "cursor" in parameters else 0
    shown = ("description", "inputSchema", "annotations")
    page = [{"name": name, "inputSchema": {"type": "object"},
             **{key: tool[key] for key in shown if key in tool}} for name, tool in tools.items()]
    more = {"nextCursor": "x" * start} if start + size < len(page) else {}
    return {"tools": page[start:start + size], **more}


def serve(peer, session, method, parameters):
    if plan.get("stateless"):
        meta = parameters.get("_meta", {})
        need(meta.get(META + "protocolVersion") == STATELESS, "Unsupported version", -32022)
        need(meta.get(META + "clientCapabilities") == {}, "capabilities are required")
        if method == "server/discover":
            return {"supportedVersions": [STATELESS], "capabilities": {"tools": {}}}
    elif method == "initialize":
        need({"protocolVersion", "capabilities", "clientInfo"} <= set(parameters), "bad handshake")
        return {"protocolVersion": version, "capabilities": {"tools": {}}}
    elif not session.get("ready"):
        if plan.get("stranger") == "death":
            os._exit(1)
        need(plan.get("stranger") == "silence", "Not initialized")
        return None
    need(method in ("tools/list", "tools/call"), "Method not found", -32601)
    return list_tools(parameters) if method == "tools/list" else call(peer, parameters)


def answer(peer, session, message):
    need(message["jsonrpc"] == "2.0", "not JSON-RPC")
    if "id" not in message:
        session["ready"] = session.get("ready") or message["method"] == "notifications/initialized"
        return
    try:
        result = serve(peer, session, message["method"], message.get("params", {}))
    except Refusal as refusal:
        error = {"code": refusal.code, "message": refusal.message}
        peer.send({"id": message["id"], "error": error})
        return
    if result is not None:
        kind = {"resultType": "complete"} if plan.get("stateless") else {}
        peer.send({"id": message["id"], "result": {**kind, **result}})


class Peer:
    def send(self, message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())


class Pipes(Peer):
    def write(self, data):
        sys.stdout.buffer.write(data + b"\n")
        sys.stdout.buffer.flush()

    def receive(self):
        return json.loads(sys.stdin.readline() or sys.exit())


sessions, answers = {}, queue.Queue()


def unwrapped(header):
    if header and header.startswith("=?base64?"):
        return base64.b64decode(header[9:-2]).decode()
    need(header is None or header.isascii(), "a header is not ASCII", -32020)
    return header


class Handler(http.server.BaseHTTPRequestHandler, Peer):
    def begin(self, status, kind="application/json", session=None):
        self.send_response(status)
        self.send_header("Content-Type", kind)
        if session:
            self.send_header("Mcp-Session-Id", session)
        self.end_headers()

    def write(self, data):
        if plan.get("events"):  # With a comment, an empty event, CRLF, and data on two lines.
            data = data.replace(b'"2.0",', b'"2.0",\r\ndata:', 1)
            data = b": hello\r\n\r\nid: 1\r\ndata:\r\n\r\nevent: message\r\ndata: %s\r\n\r\n" % data
        self.wfile.write(data)

    def receive(self):
        return answers.get()

    def check_stateless(self, message):
        parameters = message.get("params", {})
        need(self.headers["MCP-Protocol-Version"] == STATELESS, "Unsupported version", -32022)
        wanted = {"Mcp-Method": message["method"], "Mcp-Name": parameters.get("name")}
        schema = tools.get(parameters.get("name"), {}).get("inputSchema", {})
        for name, member in schema.get("properties", {}).items():
            if "x-mcp-header" in member:
                wanted["Mcp-Param-" + member["x-mcp-header"]] = parameters["arguments"].get(name)
        for name, value in wanted.items():
            need(unwrapped(self.headers[name]) == value, f"{name} does not match", -32020)

    def admit(self, message):
        """Gives the session's id."""
        need("token" not in plan or self.headers["Authorization"] == f"Bearer {plan['token']}",
             "", -32001, 401)
        need(self.headers["Accept"] == "application/json, text/event-stream", "Accept", -32000, 406)
        if plan.get("stateless"):
            return self.check_stateless(message)
        if message.get("method") == "initialize":
            sessions[name := uuid.uuid4().hex] = {}
            return name
        need("Mcp-Session-Id" in self.headers, "No session", -32000)
        need(self.headers["Mcp-Session-Id"] in sessions, "Unknown session", -32001, 404)
        need(self.headers["MCP-Protocol-Version"] == version, "Another version was agreed")
        return self.headers["Mcp-Session-Id"]

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        with open(plan_path + ".requests", "a") as log:
            log.write(json.dumps({"verb": self.command, **message}) + "\n")
        try:
            name = self.admit(message)
        except Refusal as refusal:
            self.begin(refusal.status)
            error = {"code": refusal.code, "message": refusal.message}
            self.wfile.write(json.dumps({"jsonrpc": "2.0", "id": None, "error": error}).encode())
            return
        if "method" in message and "id" in message:
            self.begin(200, "text/event-stream" if plan.get("events") else "application/json", name)
            answer(self, sessions.get(name, {}), message)
            return
        if self.command == "DELETE":
            del sessions[name]
        elif "method" in message:
            answer(self, sessions.get(name, {}), message)
        else:
            answers.put(message)
        self.begin(202)

    do_DELETE = do_POST

    def log_message(self, *arguments):
        pass


if sys.argv[1] == "stdio":
    pipes, only_session = Pipes(), {}
    if "banner" in plan:
        pipes.write(plan["banner"].encode())
    while True:
        answer(pipes, only_session, pipes.receive())
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
server.handle_error = lambda *arguments: None  # The client hangs up at its limits.
pathlib.Path(plan_path + ".port").write_text(str(server.server_port))
server.serve_forever()
