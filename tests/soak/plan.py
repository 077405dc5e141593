"""What a seed stands for: the posts that are sent, and the faults that come between them."""

import dataclasses
import itertools
import random

MINUTE, HOUR = 60, 3600

STAGES = ["feed", "adapt", "judge", "probe", "approve", "notify", "ledger"]
VICTIMS = STAGES + ["door", "hook-run", "courier", "investigator", "fix", "everything"]
FAULTS = [f"kill {victim}" for victim in VICTIMS] + [
    "disk full", "ledger locked", "clock ahead", "clock behind",
    "model hangs", "model fails", "chat hangs", "chat fails", "chat refuses"]

ALERTS_PER_ROUND = 2500  # A round has each fault once.
LONGEST_PATIENCE = 60  # The seconds for which a stage waits for a locked ledger.


@dataclasses.dataclass(frozen=True)
class Alert:
    """One statement about a host. A host has one condition, and each firing of it is a spell."""
    source: str
    rule: str
    host: str
    level: str
    status: str = "firing"
    spell: int = 0

    def resolved(self):
        return dataclasses.replace(self, status="resolved")


@dataclasses.dataclass(frozen=True)
class Fault:
    kind: str
    seconds: float  # How long it lasts once it has struck; for a kill, the delay before it.
    choice: int  # Picks among channels, statuses, jumps or processes.


def hosts(chance, prefix):
    for number in itertools.count():
        yield chance.choice(["prom", "app"]), f"{prefix}-{number}"


def life(chance, alerts):
    """The posts of alerts that fire together, are restated, and mostly recover."""
    posts = [alerts] * chance.choice([1, 1, 2, 3])
    return posts + [[alert.resolved() for alert in alerts]] * (chance.random() < 0.85)


def single(chance, source, host, _):
    level = chance.choices(["low", "warning", "critical"], [45, 50, 5])[0]
    return life(chance, [Alert(source, f"Rule{chance.randrange(200)}", host, level)])


def storm(chance, source, host, total):
    rule, level = f"Storm{chance.randrange(10)}", chance.choice(["low", "warning", "critical"])
    size = chance.randint(5, max(6, min(150, total // 20)))
    return life(chance, [Alert(source, rule, f"{host}-{i}", level) for i in range(size)])


def flapper(chance, source, host, _):
    spells = [Alert(source, "Flaps", host, "warning", spell=i) for i in range(chance.randint(4, 7))]
    posts = [[alert] for firing in spells for alert in (firing, firing.resolved())]
    return posts[:len(posts) - chance.randrange(2)]


def mendable(host):
    """Its recovery is not planned: it comes once the fix has been tried."""
    return Alert("app", f"Spool-{host}", host, "critical")


def plan_posts(chance, total):
    stories = [[[mendable(f"spool-{i}")]] for i in range(2 + total // 400)]
    count = len(stories)
    shapes = itertools.chain([storm, flapper], iter(
        lambda: chance.choices([single, storm, flapper], [94, 4, 2])[0], None))
    for shape, (source, host) in zip(shapes, hosts(chance, "web")):
        stories.append(shape(chance, source, host, total))
        count += sum(map(len, stories[-1]))
        if count >= total:
            break
    timed = []
    for story in stories:
        start = chance.random()
        times = sorted(start + chance.random() * 0.1 for _ in story)
        timed += zip(times, story)
    return [post for _, post in sorted(timed, key=lambda pair: pair[0])]


def plan_faults(chance, total):
    rounds = max(1, total // ALERTS_PER_ROUND)
    longest = 3 if rounds > 1 else 0.5
    faults = []
    for _ in range(rounds):
        kinds = FAULTS + [f"kill {stage}" for stage in STAGES + ["courier"]] * (rounds > 1)
        faults += [Fault(kind, chance.random() * (0.2 if "kill" in kind else longest),
                         chance.randrange(1000)) for kind in chance.sample(kinds, len(kinds))]
    if rounds > 4:
        faults.insert(chance.randrange(len(faults)),
                      Fault("ledger locked", 2 * LONGEST_PATIENCE + 10, 0))
    return faults


def plan(seed, total):
    """A list of posts, which are lists of alerts, with the faults spread evenly among them."""
    chance = random.Random(seed)
    posts, faults = plan_posts(chance, total), plan_faults(chance, total)
    steps = [(i / len(posts), post) for i, post in enumerate(posts)]
    steps += [((i + 1) / (len(faults) + 1), fault) for i, fault in enumerate(faults)]
    return [step for _, step in sorted(steps, key=lambda pair: pair[0])]
