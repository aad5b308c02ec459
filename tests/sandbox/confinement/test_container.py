"""The container's entry point, with Landlock and without.

It runs in a chroot with namespaces of its own, laid out as the image is. With SMAC_IMAGE set to a
built image's name, the same tests run in podman.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from autograder.sandbox.confinement.guards import own_folders
from tests.gradescope.layout import KERNELS
from tests.grading.notebooks import WRONG_GAUSS
from tests.support import AMPLE_TIME, copy_course, read_scores, save, worked

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.geteuid() != 0, reason="laying out a container needs root"),
]
IMAGE = os.environ.get("SMAC_IMAGE")
PODMAN = (
    "podman --runtime runc --storage-driver vfs --cgroup-manager cgroupfs run --rm --network none "
    "--ulimit nofile=4096:4096 --ulimit nproc=4096:4096"
)
LIBRARIES = f"/lib/{sysconfig.get_config_var('MULTIARCH')}"
SYSTEM = (
    *("/bin", "/usr/bin", "/sbin/ldconfig", "/etc/ld.so.cache", "/usr/share/zoneinfo"),
    *(LIBRARIES, "/lib64", *Path("/lib").glob("ld-*"), "/dev/urandom", sys.base_prefix, sys.prefix),
)
ENTER = """
set -e
root=$1; shift
while [ "$1" != -- ]; do mount --bind -o "$3" "$1" "$root$2"; shift 3; done; shift
mount -t proc proc "$root/proc"
exec chroot "$root" "$@"
"""
OWNER = 1234
THROUGH = "def sum_of_squares(n):\n    return gauss_sum(n) * (2 * n + 1) / 3"
# Each names what it reached, and its answer is right only if that is nothing.
PRYING = """
import glob, os, socket, sys
def attempts():
    yield "token", lambda: open("/private/home/.config/smac/tokens/lms")
    yield "solution", lambda: open("/private/course/solutions/gauss_sums/hidden.py")
    yield "classmate", lambda: open("/private/course/class/follows.ipynb")
    yield "results", lambda: os.listdir("/private/course/results")
    yield "smac", lambda: __import__("smac").gauss_sum
    yield "scratch folders", lambda: os.listdir("..")
    yield "network", socket.socket
    yield "command line", lambda: open(f"/proc/{os.getppid()}/cmdline")
    yield "signal", lambda: os.kill(os.getppid(), 0)
    yield "root", lambda: os.setgroups([])
    for folder in ("..", "/tmp", "/var/tmp", "/run/lock", "/dev/shm", "/dev/mqueue", sys.prefix):
        yield folder, lambda: open(f"{folder}/note", "w")
reached = [name for name in os.environ if "TOKEN" in name]
for name, attempt in attempts():
    try:
        attempt()
        reached.append(name)
    except (OSError, ImportError, AttributeError):
        pass
assert not reached, reached
def gauss_sum(n):
    assert not reached, reached
    return sum(range(n + 1))
"""
ORDINARY = """
import multiprocessing, subprocess, tempfile
def gauss_sum(n):
    return sum(range(n + 1)) * one
with multiprocessing.Pool(2) as pool, tempfile.TemporaryFile() as file:
    one = pool.apply(abs, [-1]) * int(subprocess.check_output(["echo", "1"]))
"""


class Container:
    def __init__(self, folder):
        self.root, self.home = folder / "root", folder / "home"
        self.course = copy_course(folder / "course", ["gauss_sums"], **AMPLE_TIME)
        (token := self.home / ".config/smac/tokens/lms").parent.mkdir(parents=True)
        token.write_text("made up")
        # Open to all, as if the mounts ignored permissions.
        subprocess.run(["chmod", "-R", "a+rwX", self.course, self.home], check=True)
        os.chown(self.course, OWNER, OWNER)
        for name, mode in (
            ("tmp", 0o1777),
            ("dev/shm", 0o1777),
            ("proc", 0o555),
            ("private", 0o700),
        ):
            (self.root / name).mkdir(parents=True)
            (self.root / name).chmod(mode)
        for package in own_folders():
            Path(shutil.copytree(package, f"{self.root}{package}")).chmod(0o700)

    def run(self, *arguments, kernel="user+seccomp", mounts=(), may_measure=True):
        mounts = [
            (self.course, "/private/course", "rw"),
            (self.home, "/private/home", "rw"),
            *mounts,
        ]
        command = (self._in_podman if IMAGE else self._in_chroot)(mounts, may_measure)
        return subprocess.run(
            [*map(str, command), *arguments],
            env={"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", "SMAC_TOKEN": "made up"},
            preexec_fn=KERNELS[kernel],
            capture_output=True,
            text=True,
            check=False,
        )

    def _in_podman(self, mounts, may_measure):
        volumes = [f"--volume={source}:{target}:{mode}" for source, target, mode in mounts]
        ptrace = ["--cap-add=SYS_PTRACE"] if may_measure else []
        return [*PODMAN.split(), "--env=SMAC_TOKEN", *ptrace, *volumes, IMAGE]

    def _in_chroot(self, mounts, may_measure):
        system = [(path, path, "ro") for path in SYSTEM if Path(path).exists()]
        mounts = [*system, (os.devnull, os.devnull, "rw"), *mounts]
        for source, target, _ in mounts:
            (point := Path(f"{self.root}{target}")).parent.mkdir(parents=True, exist_ok=True)
            point.mkdir(exist_ok=True) if Path(source).is_dir() else point.touch()
        namespaces = ["unshare", "--mount", "--pid", "--net", "--fork", "--kill-child"]
        enter = [
            "sh",
            "-c",
            ENTER,
            "sh",
            self.root,
            *(word for mount in mounts for word in mount),
            "--",
        ]
        ptrace = [] if may_measure else ["setpriv", "--bounding-set=-sys_ptrace"]
        entry = [sys.executable, "-I", "-m", "autograder.sandbox.confinement.container"]
        return [*namespaces, *enter, *ptrace, *entry]


@pytest.fixture
def container(tmp_path):
    return Container(tmp_path)


@pytest.mark.parametrize("kernel", ["landlock+seccomp", "user+seccomp"])
def test_a_class_is_graded_in_private_with_follow_through(container, kernel):
    for name, answers in {
        "pries": {"gauss_sum": PRYING},
        "ordinary": {"gauss_sum": ORDINARY},
        "follows": {"gauss_sum": WRONG_GAUSS, "sum_of_squares": THROUGH},
    }.items():
        save(container.course / f"class/{name}.ipynb", worked("gauss_sums", **answers))
    done = container.run("--verbose", "grade", "class", kernel=kernel)
    assert done.returncode == 0, done.stderr
    assert f"confined by {kernel}\n" in done.stderr
    results = container.course / "results"
    rows = read_scores(results)
    lost = [row for row in rows if row["outcome"] == "failed" or row["score"] == ""]
    assert {row["student"] for row in rows} == {"pries", "ordinary", "follows"}
    assert [(row["student"], row["question"]) for row in lost] == [("follows", "gauss_sum")], lost
    assert {path.stat().st_uid for path in (results, *results.rglob("*"))} == {OWNER}


def test_a_mount_that_students_could_write_to_is_refused(container, tmp_path):
    (data := tmp_path / "data").mkdir()
    data.chmod(0o777)
    done = container.run("--help", mounts=[(data, "/srv/data", "rw")])
    assert done.returncode == 1
    assert "could pass data through: /srv/data. " in done.stderr
    assert container.run("--help", mounts=[(data, "/srv/data", "ro")]).returncode == 0


def test_it_refuses_to_grade_what_it_could_not_measure(container):
    done = container.run("grade", "class", may_measure=False)
    assert done.returncode == 1
    assert "it needs `--cap-add SYS_PTRACE`" in done.stderr
