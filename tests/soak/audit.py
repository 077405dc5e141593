"""usage: audit.py FOLDER

Checks the promises against the evidence that soak.py left. The ledger is believed only where the
sender, the chat, the model and the fix cannot testify, and is otherwise checked against them.
"""

import collections
import datetime
import json
import os
import pathlib
import re
import subprocess
import sys

from node import CHANNELS, PARALLEL_VERDICTS
from plan import FAULTS, HOUR

LAG = 5  # The seconds by which a busy mock may log a request after its sender has died.
MOST_SHOWN = 5
DAY = 24 * HOUR


def grouped(items, key):
    groups = collections.defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups


def serial_in(text):
    found = re.search(r"Statement (\d+)\.", text)
    return found and int(found[1])


def seconds_of(record):
    return datetime.datetime.strptime(record["at"], "%Y-%m-%dT%H:%M:%S%z").timestamp()


class Evidence:
    def __init__(self, folder):
        self.folder = folder
        self.faults = self.read("faults")
        self.acknowledged = self.read("acknowledged")
        self.ledger = grouped(self.read("records"), lambda record: record["kind"])
        self.asked = self.read("model/requests")
        self.posted = [{**request["card"], "channel": request["path"][1:], "at": request["at"],
                        "reply": request["reply"]}
                       for request in map(json.loads, self.lines("chat/requests"))]
        # A request that hung was read, so its card may well have been shown.
        self.shown = [card for card in self.posted if card["reply"] in ("200", "hang")]
        self.deliveries = grouped(self.ledger["delivery"], lambda it: (it["channel"], it["card"]))
        self.dead_on_pager = {it["episode"] for it in self.ledger["delivery"] if "episode" in it
                              and (it["channel"], it["state"]) == ("pager", "dead")}
        self.tally = collections.Counter()

    def lines(self, name):
        with open(self.folder / name, errors="replace") as file:
            yield from file

    def read(self, name):
        return list(map(json.loads, self.lines(name)))

    def excuses(self, victims, each):
        """A span of time for each call that a fault could have cut off from its commit."""
        spans = []
        for fault in self.faults:
            count = sum(victim in victims for victim in fault.get("victims", []))
            count += fault["kind"] == "disk full" or fault.get("outlasts_patience", False)
            spans += [(fault["ended"], fault["began"])] * (count * each)
        return sorted(spans)


def excuse(spans, since, until):
    """Uses up a fault that came between a call and its repeat."""
    span = next((span for span in spans if span[0] >= since - LAG and span[1] <= until), None)
    if span is not None:
        spans.remove(span)
    return span is not None


def every_kind_of_fault_struck(evidence):
    struck = {fault["kind"] for fault in evidence.faults}
    return [f"never: {kind}" for kind in FAULTS if kind not in struck]


def every_acknowledged_alert_was_judged(evidence):
    events = grouped(evidence.ledger["event"],
                     lambda event: (event.get("receipt"), serial_in(event["body"])))
    for alert in evidence.acknowledged:
        found = events[alert["receipt"], alert["serial"]]
        if len(found) != 1 or "verdict" not in found[0] or found[0]["status"] != alert["status"]:
            yield f"statement {alert['serial']} of {alert['receipt']} has {len(found)} events"
    # A stage that is killed as it writes leaves half a line, which is fed again whole.
    kills = sum(len(fault.get("victims", [])) for fault in evidence.faults)
    for reject in evidence.ledger["reject"]:
        evidence.tally["lines cut short by a kill"] += 1
        if "cut short" not in reject["reason"] or len(evidence.ledger["reject"]) > kills:
            yield f"{reject['program']} rejected a line: {reject['reason']}"


def the_pager_was_told_the_truth(evidence):
    """Going by the sender and the chat alone, but for the hosts of which a card died."""
    excused = {event["labels"]["instance"] for event in evidence.ledger["event"]
               if event["episode"] in evidence.dead_on_pager}
    cards = grouped((card for card in evidence.shown if card["channel"] == "pager"
                     and card["kind"] in ("verdict", "recovery", "expiry")),
                    lambda card: card["labels"]["instance"])
    for host, alerts in grouped(evidence.acknowledged, lambda alert: alert["host"]).items():
        kinds = list({card["id"]: card["kind"] for card in cards[host]}.values())
        spells = len({alert["spell"] for alert in alerts})
        truth = ["recovery"] if alerts[-1]["status"] == "resolved" else ["verdict", "expiry"]
        settlings = spells - 1  # Each end of flapping has a verdict of its own.
        if host not in excused and (
                kinds[:1] != ["verdict"] or kinds[-1] not in truth
                or kinds.count("verdict") > spells + settlings + kinds.count("expiry")
                or kinds.count("recovery") > spells):
            yield f"{host} is {alerts[-1]['status']}, and the pager got {kinds}"


def open_criticals_are_still_nagged_about(evidence):
    """The node was left to settle for longer than it takes a reminder to fall due."""
    calm = float(next(evidence.lines("calm")))
    cards = grouped((card for card in evidence.posted if card["channel"] == "pager"
                     and card.get("level") == "critical"), lambda card: card["episode"])
    for episode, told in cards.items():
        ended = any(card["kind"] in ("recovery", "expiry") for card in told)
        reminded = any(card["kind"] == "reminder" and card["at"] > calm for card in told)
        if not (ended or reminded or episode in evidence.dead_on_pager):
            yield f"episode {episode} is open, and had no reminder"


def every_critical_was_investigated(evidence):
    """An alert that joins a finished case is not named in its report, but has its rule."""
    cases = {(report["source"], report["rule"]) for report in evidence.ledger["report"]}
    reports = collections.Counter(episode for report in evidence.ledger["report"]
                                  for episode in {report["episode"], *report.get("episodes", [])})
    for event in evidence.ledger["event"]:
        if (event["level"], event["status"], event["held"]) == ("critical", "firing", None):
            if reports[event["episode"]] > 1 or (event["source"], event["rule"]) not in cases:
                yield f"episode {event['episode']} has {reports[event['episode']]} reports"


def deserves_a_card(record):
    if record["kind"] == "verification":
        return not (record["held"] and "follows" in record)
    return record.get("held") is None


def unexplained_deaths(evidence):
    """A card dies if it is refused, or fails for a day. Others die untried only along with it."""
    requests = grouped(evidence.posted, lambda card: (card["channel"], card["id"]))
    first_failure, latest_death = {}, {}
    for delivery in evidence.ledger["delivery"]:
        channel, at = delivery["channel"], seconds_of(delivery)
        if delivery["state"] == "retry":
            first_failure[channel] = min(at, first_failure.get(channel, at))
        elif delivery["state"] == "dead" and "body" not in delivery:
            if latest_death.get(channel) != delivery["error"]:
                yield f"{delivery['card']} died untried, and no other card died with it"
        elif delivery["state"] == "dead":
            latest_death[channel] = delivery["error"]
            replies = {request["reply"] for request in requests[channel, delivery["card"]]}
            failed = replies - {"200"} or "Timeout" in delivery["error"]
            aged = at - first_failure.get(channel, at) >= DAY - LAG
            # The chat logs a request as it comes, so one that hung may have been refused later.
            refused = "410" in replies or ("hang" in replies and "410" in delivery["error"])
            if not refused and not (failed and aged):
                yield f"{delivery['card']} died, and was neither refused nor a day old"


def every_card_was_sent_or_is_dead(evidence):
    shown = {(card["channel"], card["id"]) for card in evidence.shown}
    ends = [delivery for delivery in evidence.ledger["delivery"] if delivery["state"] != "retry"]
    for end in ends:
        card = end["channel"], end.get("digest", end["card"])
        if end["state"] != "dead" and card not in shown:
            yield f"{card} is on record as {end['state']}, and never arrived"
        evidence.tally["cards dead"] += end["state"] == "dead"
    yield from unexplained_deaths(evidence)
    ended = {(end["channel"], end.get("cause")) for end in ends}
    recovered = {(end["channel"], end["episode"]) for end in ends if end["card_kind"] == "recovery"}
    ended |= {(channel, event["id"]) for event in evidence.ledger["event"] for channel in CHANNELS
              if event.get("raised") and (channel, event["episode"]) in recovered}  # Stale news.
    for kind in "event", "report", "proposal", "execution", "verification":
        for record in evidence.ledger[kind]:
            if deserves_a_card(record):
                yield from (f"{kind} {record['id']} had no card on {channel}"
                            for channel in CHANNELS if (channel, record["id"]) not in ended)


def unrecorded_sends(requests, deliveries):
    """How many of a card's 200s are neither on record as sent, nor came too late for its sender."""
    replies = collections.Counter(request["reply"] for request in requests)
    sent = sum(delivery["state"] == "sent" for delivery in deliveries)
    timeouts = sum("Timeout" in delivery.get("error", "") for delivery in deliveries)
    return max(0, replies["200"] - sent - max(0, timeouts - replies["hang"]))


def cards_were_repeated_only_for_a_reason(evidence):
    """A channel has one card in flight, so a fault explains one: the last before it struck."""
    for channel in CHANNELS:
        spans = evidence.excuses({"notify", "courier"}, 1)
        posted = [card for card in evidence.posted if card["channel"] == channel]
        owed = {}
        for card, requests in grouped(posted, lambda card: card["id"]).items():
            owed[card] = unrecorded_sends(requests, evidence.deliveries[channel, card])
            evidence.tally["cards repeated after a crash"] += owed[card]
            evidence.tally["cards repeated after a hang"] += sum(
                request["reply"] == "hang" for request in requests[:-1])
        for card, following in zip(posted, posted[1:] + [{"at": float("inf")}]):
            if card["reply"] == "200" and owed[card["id"]] > 0:
                owed[card["id"]] -= excuse(spans, card["at"], following["at"] + LAG)
        yield from (f"{card} was sent to {channel} {count} more times than faults explain"
                    for card, count in owed.items() if count > 0)


def model_calls_were_repeated_only_for_a_reason(evidence):
    """An investigation is not taken up again, so only the judge has any excuse."""
    spans = evidence.excuses({"judge"}, PARALLEL_VERDICTS)
    questions = grouped(evidence.asked, lambda request: json.dumps(request["body"]))
    repeats = [(first["at"], again["at"], "tools" in first["body"], serial_in(question))
               for question, requests in questions.items()
               for first, again in zip(requests, requests[1:]) if not first["upset"]]
    for first, again, investigates, serial in sorted(repeats):
        evidence.tally["model calls repeated after a crash"] += 1
        if investigates or not excuse(spans, first, again):
            yield f"statement {serial} was answered at {first:.1f}, and asked about again"


def no_fix_ran_twice(evidence):
    trace = collections.Counter(tuple(line.split()) for line in evidence.lines("fixes"))
    executions = grouped(evidence.ledger["execution"], lambda it: it["labels"]["instance"])
    for host in {host for _, host in trace} | executions.keys():
        outcomes = [execution["outcome"] for execution in executions[host]]
        began, ended = trace["began", host], trace["ended", host]
        if began > 1 or not (outcomes == ["interrupted"] or outcomes == ["done"] and ended == 1):
            yield f"the fix for {host} began {began} times, ended {ended}, and is {outcomes}"
        evidence.tally.update(f"fixes {outcome}" for outcome in outcomes)
    interrupted = sum(it["outcome"] == "interrupted" for it in evidence.ledger["execution"])
    if interrupted > len(evidence.excuses({"approve", "fix"}, 1)):
        yield f"{interrupted} fixes were interrupted, which is more than faults explain"
    if not trace:
        yield "no fix ran at all"


def the_chain_is_intact(evidence):
    settings = {"HOOK_STATE": str(evidence.folder / "state"), "HOOK_CONFIG": "/dev/null"}
    verify = subprocess.run(["hook-ledger", "verify"], env={**os.environ, **settings}, text=True,
                            capture_output=True)
    return [verify.stderr.strip()] * (verify.returncode != 0)


def nothing_is_stuck_or_crashed(evidence):
    yield from map(str.strip, evidence.lines("unfinished"))
    crash = re.compile(r"Segmentation|Aborted|Bus error|status 13[459]|malformed|Traceback")
    for name in "log", "state/run.log":
        yield from (line.strip() for line in evidence.lines(name) if crash.search(line))


CHECKS = [every_kind_of_fault_struck, every_acknowledged_alert_was_judged,
          the_pager_was_told_the_truth, open_criticals_are_still_nagged_about,
          every_critical_was_investigated, every_card_was_sent_or_is_dead,
          cards_were_repeated_only_for_a_reason,
          model_calls_were_repeated_only_for_a_reason, no_fix_ran_twice, the_chain_is_intact,
          nothing_is_stuck_or_crashed]


def passes(check, evidence):
    breaches = list(check(evidence))
    print("FAILED" if breaches else "ok    ", check.__name__.replace("_", " "))
    for breach in breaches[:MOST_SHOWN]:
        print("        ", breach)
    if len(breaches) > MOST_SHOWN:
        print(f"         and {len(breaches) - MOST_SHOWN} more")
    return not breaches


def main(folder):
    evidence = Evidence(pathlib.Path(folder))
    results = [passes(check, evidence) for check in CHECKS]
    struck = collections.Counter(fault["kind"] for fault in evidence.faults)
    counts = {"alerts acknowledged": len(evidence.acknowledged),
              "requests to the chat": len(evidence.posted),
              "requests to the model": len(evidence.asked),
              "reports": len(evidence.ledger["report"]), **evidence.tally,
              **{kind: struck[kind] for kind in FAULTS}}
    for name, count in counts.items():
        print(f"{count:6} {name}")
    return 0 if all(results) else 1


sys.exit(main(*sys.argv[1:]))
