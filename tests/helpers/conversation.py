"""Conversations with tools, for model.py: a scripted model, as strict as the real services.

The plan's "turns" are what the model does at each of its turns; the last is repeated. Each has:

  calls   [[tool, input], ...]; an input that is a string is sent as it is
  text    what it says, or
  report  an object to say as JSON
  end     "cut"
  defiant true to call tools even when tool_choice is none; otherwise it says the plan's "last"

The plan's "given" is [[text, turns], ...]: the turns for a request that holds that text.
Its "fill" is {word: pattern}: where it would say the word, it says what the pattern's group finds
in the request.

Every reply carries a signature of all that came before it, as thinking blocks do, and a request
is refused unless each comes back, in its place, after a history that has not changed.
"""

import hashlib
import json
import re


class Refusal(Exception):
    def __init__(self, message, status=400):
        self.message, self.status = message, status


def need(condition, message, status=400):
    if not condition:
        raise Refusal(message, status)


def seal(plan, *before):
    text = json.dumps([plan.get("salt"), before], sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()


def check_tool(name, schema):
    need(re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name), "tools: bad name")
    need(schema["type"] == "object", "tools: the schema must be of an object")
    need(set(schema["required"]) <= set(schema["properties"]), "tools: bad required")


def role_of(request):
    system = request.get("system") or request.get("instructions") or request.get("messages", [])[:1]
    found = re.search(r"Your role is ([\w-]+)", json.dumps(system))
    return found and found[1]


def choose(plan, number, request):
    """Gives the text, the calls as (id, name, input), and whether the reply is cut off."""
    forbidden, asked = "tool_choice" in request, json.dumps(request)
    turns = next((turns for text, turns in plan.get("given", []) if text in asked), plan["turns"])
    turn = turns[min(number, len(turns) - 1)]
    if forbidden and turn.get("calls") and not turn.get("defiant"):
        turn = plan.get("last", {"report": {"conclusion": "Out of time."}})
    text = json.dumps(turn["report"]) if "report" in turn else turn.get("text", "")
    for word, pattern in plan.get("fill", {}).items():
        text = text.replace(word, re.search(pattern, asked)[1]) if word in text else text
    calls = [(f"call_{number}_{i}", *call) for i, call in enumerate(turn.get("calls", []))]
    return text, calls, turn.get("end") == "cut"


def turn_number(messages, own):
    """A reply that was cut off is not replayed, but the complaint about it is."""
    return own + json.dumps(messages).count("cut off and discarded")


def arguments(given):
    return given if isinstance(given, str) else json.dumps(given)


def anthropic(request, plan):
    need(not (plan.get("no_rolling_cache") and "cache_control" in request),
         "cache_control: Extra inputs are not permitted")
    need(request.get("tool_choice", {"type": "none"}) == {"type": "none"}, "bad tool_choice")
    for tool in request["tools"]:
        check_tool(tool["name"], tool["input_schema"])
    messages, fixed, owed = request["messages"], (request["system"], request["tools"]), []
    for place, message in enumerate(messages):
        blocks = message["content"] if isinstance(message["content"], list) else []
        answered = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        need(answered == owed, "tool_use ids were found without tool_result blocks after them")
        need(all(block["type"] == "tool_result" for block in blocks[:len(owed)]), "results first")
        need(all(block.get("text", "x").strip() for block in blocks), "text must be non-empty")
        owed = [block["id"] for block in blocks if block["type"] == "tool_use"]
        if message["role"] == "assistant":
            need(blocks[0].get("signature") == seal(plan, fixed, messages[:place]),
                 "The thinking block is bound to a different conversation")
    own = sum(message["role"] == "assistant" for message in messages)
    text, calls, cut = choose(plan, turn_number(messages, own), request)
    blocks = [{"type": "thinking", "thinking": "", "signature": seal(plan, fixed, messages)}]
    blocks += [{"type": "text", "text": text}] if text else []
    blocks += [{"type": "tool_use", "id": i, "name": name, "input": x} for i, name, x in calls]
    return {"content": blocks,
            "stop_reason": "max_tokens" if cut else "tool_use" if calls else "end_turn"}


def chat(request, plan):
    need(request.get("tool_choice", "none") == "none", "bad tool_choice")
    for tool in request["tools"]:
        need(tool["type"] == "function", "tools: bad type")
        check_tool(tool["function"]["name"], tool["function"]["parameters"])
    messages, owed = request["messages"], []
    for place, message in enumerate(messages):
        if message["role"] == "tool":
            need(owed and owed.pop(0) == message["tool_call_id"], "a tool message answers no call")
            need(isinstance(message["content"], str), "a tool message's content is a string")
            continue
        need(not owed, "tool_calls must be followed by tool messages")
        owed = [call["id"] for call in message.get("tool_calls", [])]
        if message["role"] == "assistant":
            need(message.get("reasoning_content") == seal(plan, request["tools"], messages[:place]),
                 "The reasoning_content must be passed back")
    need(not owed, "tool_calls must be followed by tool messages")
    own = sum(message["role"] == "assistant" for message in messages)
    text, calls, cut = choose(plan, turn_number(messages, own), request)
    message = {"role": "assistant", "content": text or None,
               "reasoning_content": seal(plan, request["tools"], messages)}
    if calls:
        message["tool_calls"] = [
            {"id": i, "type": "function", "function": {"name": name, "arguments": arguments(given)}}
            for i, name, given in calls]
    # Some servers say "stop" even when they call tools.
    return {"choices": [{"message": message, "finish_reason": "length" if cut else "stop"}]}


def responses(request, plan):
    need(request.get("include") == ["reasoning.encrypted_content"], "reasoning cannot be replayed")
    need(request.get("tool_choice", "none") == "none", "bad tool_choice")
    for tool in request["tools"]:
        need(tool["strict"] is False, "tools: strict needs every property to be required")
        check_tool(tool["name"], tool["parameters"])
    items, fixed = request["input"], (request["instructions"], request["tools"])

    def ids(kind):
        return [item["call_id"] for item in items if item.get("type") == kind]

    need(ids("function_call") == ids("function_call_output"), "No tool output found for a call")
    thoughts = [place for place, item in enumerate(items) if item.get("type") == "reasoning"]
    need(thoughts or not ids("function_call"), "a call was given without its reasoning item")
    for place in thoughts:
        need(items[place]["encrypted_content"] == seal(plan, fixed, items[:place]),
             "The encrypted content could not be verified")
    text, calls, cut = choose(plan, turn_number(items, len(thoughts)), request)
    output = [{"type": "reasoning", "summary": [], "encrypted_content": seal(plan, fixed, items),
               "content": [{"type": "reasoning_text", "text": "Hm."}]}]
    if text:
        output.append({"type": "message", "role": "assistant",
                       "content": [{"type": "output_text", "text": text}]})
    output += [{"type": "function_call", "call_id": i, "name": name, "arguments": arguments(given)}
               for i, name, given in calls]
    return {"status": "incomplete" if cut else "completed", "output": output}
