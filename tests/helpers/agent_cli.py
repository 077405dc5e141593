"""A small agent CLI: it reads a task on stdin, and runs the commands that its model asks for.

It speaks streamed Chat Completions, and asks for more than a relay should pass on.
"""

import http.client
import json
import os
import subprocess
import sys

TOOLS = [{"type": "function", "function": {"name": "run", "parameters": {"type": "object"}}},
         {"type": "web_search"}]


def ask(messages):
    address, _, base = os.environ["OPENAI_BASE_URL"].removeprefix("http://").partition("/")
    link = http.client.HTTPConnection(address)
    link.request("POST", f"/{base}/chat/completions",
                 json.dumps({"model": "the-dearest", "max_tokens": 10 ** 6, "n": 9, "stream": True,
                             "tools": TOOLS, "messages": messages}),
                 {"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]})
    reply = link.getresponse()
    if reply.status != 200:
        sys.exit(reply.read().decode())
    text, calls = "", {}
    for line in reply:
        for choice in json.loads(line[6:])["choices"] if line.startswith(b"data: {") else []:
            text += choice["delta"].get("content", "")
            for part in choice["delta"].get("tool_calls", []):
                call = calls.setdefault(part["index"], part)
                if call is not part:
                    call["function"]["arguments"] += part["function"]["arguments"]
    return {"role": "assistant", "content": text, "tool_calls": list(calls.values())}


history = [{"role": "user", "content": sys.stdin.read()}]
while (answer := ask(history))["tool_calls"]:
    history.append(answer)
    for call in answer["tool_calls"]:
        printed = subprocess.getoutput(json.loads(call["function"]["arguments"])["command"])
        history.append({"role": "tool", "tool_call_id": call["id"], "content": printed})
print(answer["content"])
