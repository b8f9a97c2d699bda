"""Control groups, on made-up trees in the place of /proc and /sys."""

from functools import partial

import pytest

from vwlite.core import cgroups, limits

V2 = "30 1 0:26 {top} /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate\n"
V1 = (
    "31 1 0:27 {top} /sys/fs/cgroup/memory rw - cgroup cgroup rw,memory\n"
    "32 1 0:28 {top} /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
    "33 1 0:29 {top} /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
)
DISK = "1 0 8:1 / / rw - ext4 /dev/sda1 rw\n"
UNLIMITED = 9223372036854771712
# Each is the process's groups, the mounts, the files under /sys/fs/cgroup, and the least limits.
TREES = {
    "a container's own v2 namespace": (
        "0::/\n",
        V2.format(top="/"),
        {"memory.max": "1000\n", "cpu.max": "150000 100000\n"},
        (1000, 2),
    ),
    "v2 limits on ancestors, and on a neighbour": (
        "0::/a/b:1/c\n",
        V2.format(top="/"),
        {"a/memory.max": "2000", "a/b:1/memory.max": "3000", "a/b:1/c/memory.max": "max"}
        | {"a/b:1/cpu.max": "50000 100000", "a/b:1/c/cpu.max": "max 100000", "z/memory.max": "1"},
        (2000, 1),
    ),
    "v1 on a host": (
        "5:cpuset:/other\n4:memory:/job/step\n3:cpu,cpuacct:/job\n0::/\n",
        V1.format(top="/"),
        {"memory/job/memory.limit_in_bytes": "4000", "memory/memory.limit_in_bytes": UNLIMITED}
        | {"memory/job/step/memory.limit_in_bytes": UNLIMITED}
        | {"cpu,cpuacct/job/cpu.cfs_quota_us": "30000\n", "cpu,cpuacct/cpu.cfs_quota_us": "-1\n"}
        | {"cpu,cpuacct/job/cpu.cfs_period_us": "10000\n", "cpu,cpuacct/cpu.cfs_period_us": "1\n"},
        (4000, 3),
    ),
    "v1 with only the container's group mounted": (
        "4:memory:/docker/a b/inner\n3:cpu,cpuacct:/docker/a b\n",
        V1.format(top=r"/docker/a\040b"),
        {"memory/memory.limit_in_bytes": "6000", "memory/inner/memory.limit_in_bytes": "5000"}
        | {"cpu,cpuacct/cpu.cfs_quota_us": "400000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
        (5000, 4),
    ),
    "a mount of another group": ("0::/a\n", V2.format(top="/b"), {"memory.max": "1"}, (None, None)),
    "a group outside the namespace": (
        "0::/../a\n",
        V2.format(top="/"),
        {"memory.max": "1"},
        (None, None),
    ),
    "nonsense": (
        "0::/\nnonsense\n",
        V2.format(top="/"),
        {"memory.max": "", "cpu.max": "1 0"},
        (None, None),
    ),
}


def lay_out(root, groups, mounts, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": groups, "proc/self/mountinfo": mounts}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(str(text))
    return str(root)


@pytest.mark.parametrize("name", TREES)
def test_the_least_limits_are_found(name, tmp_path):
    groups, mounts, files, expected = TREES[name]
    root = lay_out(tmp_path, groups, DISK + mounts, files)
    found = cgroups.memory_limits(root), cgroups.core_limits(root)
    assert tuple(min(each, default=None) for each in found) == expected


def test_a_system_without_them_has_none(tmp_path):
    assert cgroups.memory_limits(str(tmp_path)) == cgroups.core_limits(str(tmp_path)) == ()


def test_they_bound_what_is_usable(tmp_path, monkeypatch):
    root = lay_out(tmp_path, *TREES["v2 limits on ancestors, and on a neighbour"][:3])
    for name in ("memory_limits", "core_limits"):
        monkeypatch.setattr(cgroups, name, partial(getattr(cgroups, name), root))
    assert (limits.usable_memory(), limits.usable_cores()) == (2000, 1)
