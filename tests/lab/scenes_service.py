"""Services, ports, HTTP, certificates, and alerts that no runbook is for."""

import http.client
import http.server
import json
import shutil
import signal
import socket
import subprocess
import threading
from pathlib import Path

from stage import Case, Stage, Unavailable, plain, prometheus, stamp, syslog

COMMON_LOG = "%d/%b/%Y:%H:%M:%S +0000"


def grumbler(stage: Stage) -> str:
    """A running service whose log always has the same error in it."""
    name = stage.name()
    stage.write(stage.log_of(name), [f"{stamp(ago)} {text}" for ago in range(30000, 0, -200)
                                     for text in [f"ERROR {name}: cache miss for key {ago}",
                                                  "INFO served"]])
    stage.start(name, "load", path="/dev/null")
    return name


def unit_failed(name: str) -> dict[str, object]:
    return prometheus("NodeSystemdServiceFailed", "Systemd service has entered failed state.",
                      name=f"{name}.service", state="failed")


def service_missing_file(stage: Stage) -> Case:
    name, file, other, other_file = stage.names(4)
    stage.start(name, "load", path=stage.root / f"{file}.key")
    stage.start(other, "load", path=stage.root / f"{other_file}.key")
    for text in "Main process exited, code=exited, status=1", "Failed with result 'exit-code'.":
        stage.write(stage.root / "log/syslog", [syslog(0, f"systemd[1]: {name}.service: {text}")])
    return Case(unit_failed(name), [name, file], [other_file, grumbler(stage)])


def service_unlabelled(stage: Stage) -> Case:
    name, file = stage.names(2)
    stage.start(name, "load", path=stage.root / f"{file}.db")
    return Case(plain("A service has failed"), [name, file], [grumbler(stage)])


def service_port_taken(stage: Stage) -> Case:
    name, squatter, neighbour = stage.names(3)
    stage.start(neighbour, "serve", stage.free_port())
    stage.start(squatter, "serve", port := stage.free_port())
    stage.start(name, "serve", port)
    return Case(unit_failed(name), [squatter, str(port)], [neighbour])


def service_healthy(stage: Stage) -> Case:
    name, file = stage.names(2)
    stage.start(name, "load", path=stage.root / f"{file}.key")
    stage.start(name, "load", path="/dev/null")
    return Case(unit_failed(name), [], [file, grumbler(stage)])


def probe_failed(port: int) -> dict[str, object]:
    return prometheus("BlackboxProbeFailed", "Probe failed", instance=f"127.0.0.1:{port}")


def port_refused(stage: Stage) -> Case:
    name, neighbour = stage.names(2)
    stage.start(neighbour, "serve", stage.free_port())
    server = stage.start(name, "serve", port := stage.free_port())
    server.kill()
    server.wait()
    return Case(probe_failed(port), [name, str(port)], [neighbour])


def port_taken(stage: Stage) -> Case:
    name, squatter, neighbour = stage.names(3)
    stage.start(neighbour, "serve", stage.free_port())
    stage.start(squatter, "serve", port := stage.free_port())
    stage.start(name, "serve", port)
    return Case(plain("Address already in use"), [squatter, str(port)], [neighbour])


def port_frozen(stage: Stage) -> Case:
    name, neighbour = stage.names(2)
    stage.start(neighbour, "serve", stage.free_port())
    stage.start(name, "serve", port := stage.free_port()).send_signal(signal.SIGSTOP)
    stage.sockets += [socket.create_connection(("127.0.0.1", port)) for _ in range(3)]
    return Case(probe_failed(port), [name, "stopped"], [neighbour])


def port_healthy(stage: Stage) -> Case:
    name, neighbour = stage.names(2)
    stage.start(neighbour, "serve", stage.free_port())
    stage.start(name, "serve", port := stage.free_port())
    return Case(probe_failed(port), [], [neighbour])


def serve_traffic(stage: Stage, requests: list[tuple[str, int]], as_json: bool) -> None:
    """A real server answers each path with its status, and logs it."""
    log, statuses = stage.root / stage.name() / "access.log", dict(requests)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(statuses[self.path])
            self.end_headers()

        def log_request(self, code: object = "-", size: object = "-") -> None:
            stage.write(log, [
                json.dumps({"time": stamp(), "uri": self.path, "status": code}) if as_json else
                f'127.0.0.1 - - [{stamp(0, COMMON_LOG)}] "{self.requestline}" '
                f'{code} {stage.between(500, 504)} "-" "curl/8"'])

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for path, _ in stage.random.sample(requests, len(requests)):
            client = http.client.HTTPConnection("127.0.0.1", server.server_port)
            client.request("GET", path)
            client.getresponse().read()
            client.close()
        server.shutdown()


def ordinary_traffic(stage: Stage) -> tuple[list[tuple[str, int]], list[str]]:
    """A busy route with two stray errors, a route of 404s, and an outage that is long over."""
    busy, missing, mended = stage.names(3)
    outage = f'127.0.0.1 - - [{stamp(5 * 3600, COMMON_LOG)}] "GET /{mended} HTTP/1.1" 503 0'
    stage.write(stage.root / "old/access.log", [outage] * 200)
    requests = [(f"/{busy}?page={page}", 500 if page < 2 else 200) for page in range(90)]
    return requests + [(f"/{missing}", 404)] * 30, [busy, missing, mended]


def http_route(stage: Stage, as_json: bool = False) -> Case:
    requests, decoys = ordinary_traffic(stage)
    route, status = stage.name(), stage.random.choice([500, 502, 503, 504])
    requests += [(f"/api/{route}/{number}", status) for number in range(stage.between(8, 25))]
    serve_traffic(stage, requests, as_json)
    return Case(prometheus("NginxHighHttp5xxErrorRate", "Too many HTTP requests with status 5xx"),
                [route, str(status)], decoys)


def http_route_json(stage: Stage) -> Case:
    return http_route(stage, as_json=True)


def http_healthy(stage: Stage) -> Case:
    stage.need_isolation()
    requests, decoys = ordinary_traffic(stage)
    serve_traffic(stage, requests, False)
    return Case(plain("High 5xx rate"), [], decoys)


def issue(stage: Stage, host: str, days: int, path: Path) -> Path:
    """Adds a certificate that ends in that many days to a file."""
    if shutil.which("openssl") is None:
        raise Unavailable("it needs openssl")
    office = stage.folder / stage.name()
    stage.write(office / "index", [])
    stage.write(office / "ca.cnf", [
        "[ca]", "default_ca = own", "[own]", "database = index", "new_certs_dir = .",
        "rand_serial = yes", "default_md = sha256", "policy = any",
        "[any]", "commonName = supplied"])
    start, end = (stamp(-day * 86400 - 3600, "%Y%m%d%H%M%SZ") for day in (days - 400, days))
    for command in [
        f"req -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -subj /CN={host} "
        "-out request",
        "ca -config ca.cnf -batch -notext -selfsign -keyfile key -in request -out certificate "
        f"-startdate {start} -enddate {end}",
    ]:
        subprocess.run(["openssl", *command.split()], cwd=office, check=True, capture_output=True)
    return stage.write(path, (office / "certificate").read_text().splitlines())


def expiring(host: str) -> dict[str, object]:
    return prometheus("BlackboxSslCertificateWillExpireSoon", "SSL certificate expires soon",
                      instance=f"https://{host}")


def certificate_expiring(stage: Stage) -> Case:
    file, leftover, fine, site = stage.names(4)
    issue(stage, f"{leftover}.example", -stage.between(300, 900), stage.root / f"{leftover}.crt")
    issue(stage, f"{fine}.example", stage.between(60, 300), stage.root / f"{fine}.crt")
    issue(stage, f"{site}.example", stage.between(-5, 10), stage.root / "tls" / f"{file}.pem")
    return Case(plain("TLS certificate is about to expire"), [file], [leftover, fine])


def certificate_in_chain(stage: Stage) -> Case:
    file, authority, other, site = stage.names(4)
    issue(stage, f"{other}.example", 1, stage.root / f"{other}.crt")
    chain = issue(stage, f"*.{site}.example", 80, stage.root / f"{file}.pem")
    issue(stage, authority, stage.between(3, 12), chain)
    return Case(expiring(f"www.{site}.example"), [file, authority], [other])


def certificate_healthy(stage: Stage) -> Case:
    leftover, site = stage.names(2)
    issue(stage, f"{site}.example", -stage.between(100, 900), stage.root / f"{leftover}.crt")
    issue(stage, f"{site}.example", stage.between(60, 300), stage.root / f"{stage.name()}.crt")
    return Case(expiring(f"{site}.example"), [], [leftover])


def general_bad_setting(stage: Stage) -> Case:
    name, setting, untouched, file = stage.names(4)
    stage.write(stage.root / f"etc/{untouched}.conf", ["workers = 4"], ago=9 * 86400)
    stage.write(stage.root / f"etc/{setting}.conf", [f"store = {file}"], ago=stage.between(60, 900))
    for _ in range(stage.between(3, 6)):
        stage.start(name, "load", path=stage.root / f"{setting}.conf.d/{file}")
    return Case(plain("Checkout is slow"), [name, file, f"etc/{setting}.conf"],
                [untouched, grumbler(stage)])


def general_healthy(stage: Stage) -> Case:
    stage.need_isolation()
    stray = stage.name()
    stage.write(stage.log_of(stray), [f"{stamp(300)} ERROR client went away",
                                      f"{stamp(200)} INFO finished with 0 errors"])
    return Case(plain("Checkout is slow"), [], [stray, grumbler(stage)])


SCENES = [service_missing_file, service_unlabelled, service_port_taken, service_healthy,
          port_refused, port_taken, port_frozen, port_healthy, http_route, http_route_json,
          http_healthy, certificate_expiring, certificate_in_chain, certificate_healthy,
          general_bad_setting, general_healthy]
