"""Pods. There is no cluster: kubectl.sh stands in for it, and the kubelet's logs are written."""

import shutil
from pathlib import Path

from stage import Case, Stage, plain, prometheus, stamp

RUNNING = ["    State:          Running", "    Ready:          True", "    Restart Count:  0"]


def crashed(reason: str, status: int, restarts: int, limit: str) -> list[str]:
    return ["    State:          Waiting", "      Reason:       CrashLoopBackOff",
            "    Last State:     Terminated", f"      Reason:       {reason}",
            f"      Exit Code:    {status}", "    Ready:          False",
            f"    Restart Count:  {restarts}", "    Limits:", f"      memory:  {limit}",
            "    Requests:", "      memory:  16Mi"]


class Cluster:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.namespace = stage, stage.name()
        self.folder = stage.folder / "kube"
        kubectl = stage.mount(Path("/usr/local/sbin")) / "kubectl"  # First on the sandbox's PATH.
        shutil.copy(Path(__file__).with_name("kubectl.sh"), kubectl)
        kubectl.chmod(0o755)
        stage.readable += [stage.write(self.folder / "config", ["kind: Config"]), self.folder]
        self.decoys = [self.add("1/1", "Running", "9 (12d ago)", {"app": RUNNING}),
                       self.add("0/1", "Completed", "0", {"job": RUNNING})]

    def add(self, ready: str, status: str, restarts: str, containers: dict[str, list[str]],
            event: str = "") -> str:
        name = f"{self.stage.name()}-7d9f8-x2k4q"
        pod, write = self.folder / "cluster" / self.namespace / name, self.stage.write
        write(self.folder / "cluster/pods",
              [f"{self.namespace}   {name}   {ready}   {status}   {restarts}   20d"])
        write(pod / "first", list(containers)[:1])
        write(pod / "description", [f"Name:         {name}", "Containers:"])
        for container, state in containers.items():
            write(pod / "description", [f"  {container}:", "    Image:          app:1", *state])
            write(pod / f"{container}.current", ["INFO starting"])
        write(pod / "description", ["Events:", "  Type     Reason  Age  From  Message", event])
        return name

    def crash_loop(self, reason: str, status: int, limit: str, last_words: str) -> str:
        restarts, container = self.stage.between(4, 90), self.stage.name()
        name = self.add("1/2", "CrashLoopBackOff", f"{restarts} (40s ago)",
                        {"proxy": RUNNING, container: crashed(reason, status, restarts, limit)},
                        "  Warning  BackOff  2m (x9 over 5m)  kubelet  Back-off restarting")
        self.stage.write(self.folder / "cluster" / self.namespace / name / f"{container}.previous",
                         ["INFO starting", last_words, "INFO closing the pool"])
        return name

    def alert(self, rule: str, pod: str) -> dict[str, object]:
        return prometheus(rule, "Pod is unwell.", namespace=self.namespace, pod=pod)


def pod_crash_loop(stage: Stage) -> Case:
    cluster, variable = Cluster(stage), stage.name().upper()
    other = cluster.crash_loop("Error", 2, "1Gi", "FATAL another matter")
    pod = cluster.crash_loop("Error", 1, "1Gi", f"FATAL {variable} is not set")
    return Case(cluster.alert("KubePodCrashLooping", pod), [pod, variable],
                [*cluster.decoys, other])


def pod_out_of_memory(stage: Stage) -> Case:
    cluster, limit = Cluster(stage), f"{stage.between(100, 900)}Mi"
    pod = cluster.crash_loop("OOMKilled", 137, limit, "INFO loading")
    return Case(plain("A pod is in CrashLoopBackOff"), [pod, "OOM", limit], cluster.decoys)


def pod_pending(stage: Stage) -> Case:
    cluster, resource = Cluster(stage), f"example.com/{stage.name()}"
    pod = cluster.add("0/1", "Pending", "0", {"app": []},
                      "  Warning  FailedScheduling  3m (x4 over 20m)  default-scheduler  "
                      f"0/3 nodes are available: 3 Insufficient {resource}.")
    return Case(cluster.alert("KubePodNotReady", pod), [pod, resource], cluster.decoys)


def pod_turned_away(stage: Stage) -> Case:
    cluster, (deployment, other, quota) = Cluster(stage), stage.names(3)
    stage.write(cluster.folder / "cluster/events", [
        f"{cluster.namespace}   4s    Warning   FailedCreate   replicaset/{owner}-78c56c75b7   "
        f'Error creating: pods "{owner}-78c56c75b7-dhqj8" is forbidden: exceeded quota: {limit}'
        for owner, limit in [(deployment, quota), (other, "another")]])
    return Case(prometheus("KubeDeploymentReplicasMismatch", "Too few replicas.",
                           namespace=cluster.namespace, deployment=deployment),
                [deployment, quota], [*cluster.decoys, other])


def pod_node_logs(stage: Stage) -> Case:
    namespace, pod, steady, variable = stage.names(4)
    runs = stage.between(3, 60)
    for name, run, text in [(pod, runs - 1, f"panic: {variable} is not set"),
                            (pod, runs, "starting"), (steady, 70, "ERROR client went away")]:
        stage.write(stage.root / f"log/pods/{namespace}_{name}_0a1b/app/{run}.log",
                    [f"{stamp()} stderr F {text}"])
    return Case(prometheus("KubePodCrashLooping", "Pod is crash looping.", namespace=namespace),
                [pod, variable], [steady])


def pod_healthy(stage: Stage) -> Case:
    cluster = Cluster(stage)
    return Case(plain("Pods are not ready"), [], cluster.decoys)


SCENES = [pod_crash_loop, pod_out_of_memory, pod_pending, pod_turned_away, pod_node_logs,
          pod_healthy]
