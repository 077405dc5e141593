"""usage: cluster.py PREFIX

Stands in for a Kubernetes API server on loopback, for the real kubectl: discovery, and the two
reviews that "auth can-i" makes. The first part of a request's path names the account, whose rules
are read from PREFIX.ACCOUNT.json: {"rules": [...], "unlisted": [...]}. A rule with a "namespace"
holds only there; unlisted ones come from an authorizer that cannot list them.
"""
import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PREFIX = sys.argv[1]
APPS = {"groupVersion": "apps/v1", "version": "v1"}


def resources(version: str, names: list[str]) -> dict:
    return {"kind": "APIResourceList", "groupVersion": version, "resources": [
        {"name": name, "singularName": name[:-1], "kind": name[:-1].title(), "namespaced": True,
         "verbs": ["get"]} for name in names]}


DISCOVERY = {
    "api": {"kind": "APIVersions", "versions": ["v1"]},
    "apis": {"kind": "APIGroupList", "apiVersion": "v1",
             "groups": [{"name": "apps", "versions": [APPS], "preferredVersion": APPS}]},
    "api/v1": resources("v1", ["pods", "secrets"]),
    "apis/apps/v1": resources("apps/v1", ["deployments"]),
}


def fields(message: bytes) -> dict[int, bytes]:
    """The fields of a protobuf message in which all are strings or messages."""
    found, at = {}, 0
    while at < len(message):
        number, value, shift = message[at] >> 3, 0, 0
        has_length = message[at] & 7 == 2
        while shift == 0 or message[at] & 0x80:
            at += 1
            value |= (message[at] & 0x7F) << shift
            shift += 7
        length = value if has_length else 0
        found[number] = message[at + 1:at + 1 + length]
        at += 1 + length
    return found


def read_spec(body: bytes, is_listing: bool) -> dict[str, str]:
    """kubectl sends protobuf from 1.32 on, and JSON before."""
    if not body.startswith(b"k8s\0"):
        spec = json.loads(body)["spec"]
        return spec if is_listing else spec["resourceAttributes"]
    spec = fields(fields(fields(body[4:])[2])[2])
    names = ["namespace", "verb", "group", "version", "resource", "subresource"]
    values = spec if is_listing else fields(spec[1])
    return {name: values.get(i + 1, b"").decode() for i, name in enumerate(names)}


def allows(rule: dict, asked: dict[str, str]) -> bool:
    resource = "/".join(filter(None, [asked["resource"], asked.get("subresource")]))
    wanted = {"verbs": asked["verb"], "apiGroups": asked.get("group", ""), "resources": resource}
    return all({value, "*"} & set(rule[key]) for key, value in wanted.items())


class Handler(BaseHTTPRequestHandler):
    def reply(self, status: int, body: dict) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_GET(self) -> None:
        path = self.path.split("?")[0].split("/", 2)[-1]
        self.reply(200 if path in DISCOVERY else 404, DISCOVERY.get(path, {}))

    def do_POST(self) -> None:
        match = re.match(r"/(\w+)/apis/authorization.k8s.io/v1/selfsubject(rules|access)reviews",
                         self.path)
        if match is None:
            return self.reply(404, {})
        with open(f"{PREFIX}.{match[1]}.json") as file:
            account = json.load(file)
        is_listing = match[2] == "rules"
        asked = read_spec(self.rfile.read(int(self.headers["Content-Length"])), is_listing)
        rules = [rule for rule in account["rules"]
                 if rule.get("namespace") in (None, asked.get("namespace"))]
        reviews = {"verbs": ["create"], "apiGroups": ["authorization.k8s.io"],
                   "resources": ["selfsubjectaccessreviews", "selfsubjectrulesreviews"]}
        status = ({"resourceRules": rules + [reviews], "incomplete": "unlisted" in account,
                   "nonResourceRules": [{"verbs": ["get"], "nonResourceURLs": ["/api/*"]}]}
                  if is_listing else
                  {"allowed": any(allows(r, asked) for r in rules + account.get("unlisted", []))})
        self.reply(201, {"apiVersion": "authorization.k8s.io/v1", "status": status,
                         "kind": f"SelfSubject{match[2].title()}Review"})

    def log_message(self, *_: object) -> None:
        pass


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
with open(PREFIX + ".address", "w") as address:
    address.write(f"127.0.0.1:{server.server_port}")
server.serve_forever()
