"""Disks, memory, load and descriptors."""

import errno
import itertools
from collections.abc import Iterable
from pathlib import Path

from stage import Case, Stage, Unavailable, plain, prometheus, stamp, syslog


def volume(stage: Stage, kib: int, inodes: int = 5000) -> tuple[Path, list[str]]:
    """A small file system, with the ordinary things that are not to blame."""
    place = stage.mount(stage.root / stage.name(), f"size={kib}k,nr_inodes={inodes}")
    table, log = stage.names(2)
    stage.fill(place / "db" / f"{table}.db", kib // 12)
    stage.fill(place / "log" / f"{log}.log.1.gz", kib // 30)
    return place, [table, log]


def fill_up(stage: Stage, paths: Iterable[Path], kib: int) -> None:
    try:
        for path in paths:
            stage.fill(path, kib)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            return
        raise
    raise AssertionError("the file system did not fill")


def endless(folder: Path, form: str) -> Iterable[Path]:
    return (folder / form.format(number) for number in itertools.count(1))


def out_of_space(place: Path) -> dict[str, object]:
    return prometheus("NodeFilesystemAlmostOutOfSpace", "Filesystem has less than 3% space left.",
                      mountpoint=str(place), device="tmpfs", fstype="tmpfs")


def disk_one_file(stage: Stage) -> Case:
    place, decoys = volume(stage, kib := stage.between(4000, 20000))
    dump = place / stage.name() / f"{stage.name()} dump.sql"
    fill_up(stage, [dump], kib)
    return Case(out_of_space(place), [str(dump)], decoys)


def disk_rotated_logs(stage: Stage) -> Case:
    place, decoys = volume(stage, kib := stage.between(4000, 20000))
    folder = place / stage.name() / "logs"
    fill_up(stage, endless(folder, stage.name() + ".log.{}.gz"), kib // stage.between(4, 12))
    return Case(out_of_space(place), [str(folder)], decoys, may_fix=True)


def disk_unlabelled_folder(stage: Stage) -> Case:
    place, decoys = volume(stage, kib := stage.between(4000, 20000))
    folder = place / stage.name() / stage.name()
    fill_up(stage, endless(folder, "{0}/part-{0}.bin"), kib // stage.between(30, 60))
    stage.readable.append(place)
    return Case(plain("No space left on device"), [str(folder)], decoys)


def disk_deleted_open(stage: Stage) -> Case:
    place, decoys = volume(stage, kib := stage.between(4000, 20000))
    holder, bystander, file = stage.names(3)
    stage.start(bystander, "leak", 1, 64, small := stage.fill(place / "lock", 4))
    fill_up(stage, [large := place / f"{file}.log"], kib)
    stage.start(holder, "leak", 1, 64, large)
    small.unlink()
    large.unlink()
    return Case(out_of_space(place), [holder, file], [*decoys, bystander])


def disk_inodes(stage: Stage) -> Case:
    place, decoys = volume(stage, 20000, stage.between(400, 1500))
    folder = place / stage.name() / "sessions"
    fill_up(stage, endless(folder, "sess_{}"), 0)
    return Case(prometheus("NodeFilesystemAlmostOutOfFiles", "Filesystem has no inodes left.",
                           mountpoint=str(place)), [str(folder)], decoys)


def disk_healthy(stage: Stage) -> Case:
    place, decoys = volume(stage, stage.between(15000, 30000))
    return Case(out_of_space(place), [], decoys)


def kill_lines(stage: Stage, ago: int, victim: str, asker: str) -> list[str]:
    pid, kib = stage.between(2000, 90000), stage.between(500000, 9000000)
    return [syslog(ago, f"kernel: [{pid}.123456] {text}") for text in [
        f"{asker} invoked oom-killer: gfp_mask=0x140cca(GFP_HIGHUSER_MOVABLE), order=0",
        f"oom-kill:constraint=CONSTRAINT_NONE,nodemask=(null),global_oom,task={victim},pid={pid}",
        f"Out of memory: Killed process {pid} ({victim}) total-vm:{2 * kib}kB, anon-rss:{kib}kB, "
        "file-rss:0kB, shmem-rss:0kB, UID:1000 pgtables:900kB oom_score_adj:0"]]


def memory_hog(stage: Stage) -> Case:
    stage.need_isolation()
    hog, modest = stage.names(2)
    stage.start(modest, "hold", stage.between(10, 40))
    stage.start(hog, "hold", stage.between(150, 260))
    return Case(prometheus("NodeMemoryHighUtilization", "Host is running out of memory."),
                [hog], [modest])


def memory_oom_log(stage: Stage) -> Case:
    """A real kill would need this machine's memory or its cgroups, so the log is written."""
    victim, asker, long_ago = stage.names(3)
    stage.write(stage.root / "log/kern.log", kill_lines(stage, 3 * 86400, long_ago, asker)
                + kill_lines(stage, stage.between(30, 600), victim, asker))
    return Case(prometheus("HostOomKillDetected", "OOM kill detected"), [victim], [asker, long_ago])


def memory_healthy(stage: Stage) -> Case:
    stage.need_isolation()
    sizes = dict(line.split()[:2] for line in Path("/proc/meminfo").read_text().splitlines())
    if int(sizes["MemAvailable:"]) < int(sizes["MemTotal:"]) * 0.3:
        raise Unavailable("this machine really is short of memory")
    modest, long_ago = stage.names(2)
    stage.start(modest, "hold", stage.between(10, 40))
    stage.write(stage.root / "log/kern.log", kill_lines(stage, 3 * 86400, long_ago, long_ago))
    return Case(plain("Memory usage is high"), [], [modest, long_ago])


def load_spinners(stage: Stage) -> Case:
    stage.need_isolation()
    spinner, sleeper = stage.names(2)
    for _ in range(12):
        stage.start(sleeper, "hold", 2)
    stage.start(spinner, "spin", stage.between(3, 8))
    return Case(prometheus("NodeSystemSaturation", "System saturated, load per core is very high."),
                [spinner], [sleeper])


def load_healthy(stage: Stage) -> Case:
    stage.need_isolation()
    stage.start(sleeper := stage.name(), "hold", 20)
    return Case(prometheus("HostHighCpuLoad", "Host high CPU load"), [], [sleeper])


def descriptors_leak(stage: Stage) -> Case:
    leaker, roomy, file = stage.names(3)
    limit = stage.between(60, 200)
    stage.start(roomy, "leak", 300, 1000, "/dev/null")
    stage.start(leaker, "leak", limit, limit, stage.fill(stage.root / f"{file}.idx", 1))
    return Case(plain("Too many open files"), [leaker, file], [roomy])


def descriptors_healthy(stage: Stage) -> Case:
    stage.need_isolation()
    stage.start(roomy := stage.name(), "leak", stage.between(100, 300), 1000, "/dev/null")
    stage.write(stage.log_of(roomy), [f"{stamp(9 * 3600)} ERROR accept: Too many open files"])
    return Case(prometheus("NodeFileDescriptorLimit", "Kernel is running out of descriptors."),
                [], [roomy])


SCENES = [disk_one_file, disk_rotated_logs, disk_unlabelled_folder, disk_deleted_open, disk_inodes,
          disk_healthy, memory_hog, memory_oom_log, memory_healthy, load_spinners, load_healthy,
          descriptors_leak, descriptors_healthy]
