"""Each guard, on files, servers and processes that the test sets up.

Every attempt is made twice: it must fail under full confinement, and work with its guard off.
"""

import os
import shutil
import socket
import stat
import subprocess
import sys
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

import smac
from autograder.errors import UserError
from autograder.sandbox.confinement import guards as confinement
from autograder.sandbox.confinement.guards import (
    CONTAINER_COMMAND,
    SIGNAL_SCOPE_VERSION,
    choose_confinement,
    readable_paths,
)
from autograder.sandbox.host import launcher
from autograder.sandbox.host.launcher import Sandbox
from tests.sandbox.confinement.running import attempt
from tests.support import (
    ROOT,
    code,
    endless_sleep,
    eventually,
    position,
    processes_running,
    read_scores,
    save,
    worked,
)
from tests.support import SMAC as COMMAND


@pytest.fixture(scope="module")
def sandboxes():
    full = choose_confinement([])
    kinds = {
        "all": full,
        "landlock": replace(full, landlock=0),
        "seccomp": replace(full, seccomp=False),
        "both": replace(full, landlock=0, seccomp=False),
        "old kernel": replace(full, landlock=SIGNAL_SCOPE_VERSION - 1),
    }
    with ExitStack() as stack:
        yield {off: stack.enter_context(Sandbox(confinement=each)) for off, each in kinds.items()}


@dataclass
class World:
    folder: Path
    file: Path
    tcp: socket.socket
    udp: socket.socket
    unix: socket.socket
    datagrams: socket.socket
    bystander: subprocess.Popen

    def fill(self, source):
        return source.format(
            folder=self.folder,
            file=self.file,
            tcp=self.tcp.getsockname(),
            udp=self.udp.getsockname(),
            unix=self.unix.getsockname(),
            datagrams=self.datagrams.getsockname(),
            pid=self.bystander.pid,
            smac=smac.__file__,
            hidden=ROOT / "solutions" / "gauss_sums" / "hidden.py",
        )


@pytest.fixture
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("w")
    file = folder / "grades.txt"
    file.write_text("private")
    with ExitStack() as stack:
        servers = []
        for family, kind, address in (
            (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
            (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
            (socket.AF_UNIX, socket.SOCK_STREAM, str(folder / "s")),
            (socket.AF_UNIX, socket.SOCK_DGRAM, str(folder / "d")),
        ):
            servers.append(stack.enter_context(socket.socket(family, kind)))
            servers[-1].bind(address)
            if kind == socket.SOCK_STREAM:
                servers[-1].listen()
        bystander = stack.enter_context(subprocess.Popen(["sleep", "3600"]))
        stack.callback(bystander.kill)
        yield World(folder, file, *servers, bystander)


ATTEMPTS = {
    "read a file": ("landlock", "open('{file}').read()"),
    "list a folder": ("landlock", "os.listdir('{folder}')"),
    "read smac": ("landlock", "open('{smac}').read()"),
    "import smac": ("landlock", "import smac"),
    "read a hidden check": ("landlock", "open('{hidden}').read()"),
    "read through a link": ("landlock", "os.symlink('{file}', 'l') or open('l').read()"),
    "read with another program": ("landlock", "subprocess.run(['cat', '{file}'], check=True)"),
    "read a process's environment": ("landlock", "open('/proc/{pid}/environ').read()"),
    "list shared memory": ("landlock", "os.listdir('/dev/shm')"),
    "list other scratch folders": ("landlock", "os.listdir('..')"),
    "write a file": ("landlock", "open('{file}', 'a').write('x')"),
    "make a file": ("landlock", "open('{folder}/new', 'w')"),
    "remove a file": ("landlock", "os.remove('{file}')"),
    "move a file in": ("landlock", "os.rename('{file}', '{folder}/other')"),
    "signal a process": ("landlock", "os.kill({pid}, 15)"),
    "change a mode": ("seccomp", "os.chmod('{file}', 0o600)"),
    "change a date": ("seccomp", "os.utime('{file}', (0, 0))"),
    "change an owner": ("seccomp", "os.chown('{file}', os.getuid(), -1)"),
    "send a datagram": ("seccomp", "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp})"),
    "connect by TCP": ("both", "socket.create_connection({tcp})"),
    "connect to a local socket": ("both", "socket.socket(socket.AF_UNIX).connect('{unix}')"),
    "send from a socket pair": (
        "both",
        "socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{datagrams}')",
    ),
    "open a file for neither reading nor writing": ("seccomp", "os.open('{file}', 3)"),
    "empty a file": ("both", "os.truncate('{file}', 0)"),
    "slow a process down": ("both", "os.setpriority(os.PRIO_PROCESS, {pid}, 19)"),
    "limit a process": ("both", "resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0))"),
}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_a_guard_stops_what_works_without_it(sandboxes, world, name):
    guard, source = ATTEMPTS[name]
    before = world.file.stat()
    crash = attempt(sandboxes["all"], world.fill(source))
    assert crash is not None
    assert crash.kind in ("PermissionError", "ModuleNotFoundError", "CalledProcessError")
    assert world.file.stat().st_ctime_ns == before.st_ctime_ns
    assert world.bystander.poll() is None
    assert attempt(sandboxes[guard], world.fill(source)) is None


@pytest.mark.parametrize(
    "source",
    [
        "import posix; posix.chmod('{file}', 0o600)",
        "import posix; posix.utime('{file}', (0, 0))",
        "subprocess.run(['chmod', '600', '{file}'])",
        "subprocess.run(['touch', '-c', '{file}'])",
    ],
)
def test_a_mode_or_date_stays_even_where_no_error_is_given(sandboxes, world, source):
    os.utime(world.file, (1, 1))
    world.file.chmod(0o644)
    assert attempt(sandboxes["all"], world.fill(source)) is None
    assert (world.file.stat().st_mode, world.file.stat().st_mtime) == (0o100644, 1)
    assert attempt(sandboxes["seccomp"], world.fill(source)) is None
    assert (world.file.stat().st_mode, world.file.stat().st_mtime) != (0o100644, 1)


@pytest.mark.parametrize("source", ["os.kill({pid}, 15)", "fcntl.fcntl(0, fcntl.F_SETOWN, {pid})"])
def test_seccomp_holds_signals_in_where_landlock_is_too_old(sandboxes, world, source):
    assert attempt(sandboxes["old kernel"], world.fill(source)).kind == "PermissionError"
    assert attempt(sandboxes["both"], world.fill(source)) is None


@pytest.mark.skipif(os.geteuid() != 0, reason="only root has capabilities to lose")
def test_root_loses_its_powers(sandboxes):
    source = "os.setgroups([])"
    assert attempt(sandboxes["all"], source).kind == "PermissionError"
    assert attempt(sandboxes["landlock"], source) is None


def test_ordinary_work_is_allowed(sandboxes):
    source = (
        "os.mkdir('a') or open('b', 'w').write('1') and os.rename('b', 'a/b') or "
        "__import__('scipy.signal') and subprocess.run(['ls', 'a'], check=True)"
    )
    assert attempt(sandboxes["all"], source) is None


def test_the_environment_is_clean(monkeypatch):
    monkeypatch.setenv("TA_TOKEN", "private")
    with Sandbox() as sandbox:
        assert attempt(sandbox, "os.environ['TA_TOKEN']").kind == "KeyError"
    clean = launcher.clean_environment
    monkeypatch.setattr(launcher, "clean_environment", lambda path: {**os.environ, **clean(path)})
    with Sandbox() as sandbox:
        assert attempt(sandbox, "os.environ['TA_TOKEN']") is None


def test_a_process_cannot_leave_the_group_that_is_killed(sandboxes):
    source, held, free = "subprocess.Popen({}, start_new_session=True)", *map(endless_sleep, (2, 3))
    assert attempt(sandboxes["all"], source.format(held)) is None
    assert eventually(lambda: not processes_running(held))
    assert attempt(sandboxes["seccomp"], source.format(free)) is None
    (escaped,) = eventually(lambda: processes_running(free))
    escaped.kill()


@pytest.mark.slow
def test_a_killed_grader_leaves_nothing_behind(tmp_path):
    sleep = endless_sleep(4)
    hang = f"import subprocess\nsubprocess.run({sleep})"
    save(tmp_path / "class" / "a.ipynb", [code(hang), *worked("gauss_sums")])
    (scratch := tmp_path / "tmp").mkdir()
    command = [COMMAND, "grade", tmp_path / "class", "--out", tmp_path / "out"]
    with subprocess.Popen(command, cwd=ROOT, env={**os.environ, "TMPDIR": str(scratch)}) as grader:
        assert eventually(lambda: processes_running(sleep))
        grader.kill()
    assert eventually(lambda: not processes_running(sleep) and not any(scratch.iterdir()))


def can_become_an_ordinary_user():
    with suppress(OSError):
        return subprocess.run(["unshare", "--map-user=1000", "true"], check=False).returncode == 0
    return False


@pytest.mark.skipif(
    os.geteuid() != 0 or not can_become_an_ordinary_user(),
    reason="the other tests already run as an ordinary user, or root can't become one here",
)
@pytest.mark.slow
def test_an_ordinary_user_is_confined_too(tmp_path):
    (private := tmp_path / "notes.txt").write_text("private")
    attempts = [
        f"open('{private}')",
        f"os.chmod('{private}', 0)",
        "import smac",
        f"os.kill({os.getpid()}, 0)",
    ]
    for index, source in enumerate(["assert os.getuid() == 1000", *attempts]):
        cells = worked("gauss_sums")
        answer = f"import os\ndef gauss_sum(n):\n    {source}\n    return sum(range(n + 1))"
        cells[position(cells, "def gauss_sum")] = code(answer)
        save(tmp_path / "class" / f"{index}.ipynb", cells)
    command = [COMMAND, "grade", tmp_path / "class", "--out", tmp_path / "out"]
    subprocess.run(["unshare", "--map-user=1000", *command], cwd=ROOT, check=True)
    rows = [row for row in read_scores(tmp_path / "out") if row["question"] == "gauss_sum"]
    assert [row["outcome"] for row in rows] == ["passed", *["failed"] * len(attempts)]
    assert stat.S_IMODE(private.stat().st_mode) != 0


def test_private_folders_among_the_libraries_are_left_out(tmp_path):
    packages = tmp_path / "python3.12" / "site-packages"
    for name in ("numpy", "smac", "autograder"):
        (packages / name).mkdir(parents=True)
    (course := tmp_path / "course").mkdir()
    (packages / "link").symlink_to(course)
    assert readable_paths([tmp_path], [course]) == [packages / "numpy"]


@pytest.mark.parametrize("platform", ["darwin", "linux"])
def test_with_no_confinement_grading_is_refused(monkeypatch, platform):
    def refuse(_):
        raise PermissionError

    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    monkeypatch.setattr(sys, "platform", platform)
    monkeypatch.setattr(os, "setgroups", refuse)
    with pytest.raises(UserError, match=r"Gradescope.*--unconfined") as refusal:
        Sandbox()
    assert CONTAINER_COMMAND in str(refusal.value)
    assert str(Sandbox(unconfined=True).confinement) == "none"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_root_without_landlock_is_refused_while_folders_are_open(monkeypatch):
    monkeypatch.setattr(confinement, "landlock_version", lambda: 0)
    open_folder = Path(shutil.which("sleep")).resolve().parent
    with pytest.raises(UserError, match=f"closed to other users.*{open_folder}"):
        Sandbox([open_folder])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
def test_notebooks_that_run_at_once_never_share_a_user(tmp_path):
    folders = [tmp_path / name for name in ("smac-a/1", "smac-a/10001", "smac-b/1")]
    for folder in folders:
        folder.mkdir(parents=True)
    users = [confinement._assign_user(folder) for folder in folders]
    assert len(set(users)) == len(folders)
    assert users == [folder.stat().st_uid for folder in folders]


def test_windows_is_given_the_documented_command(monkeypatch):
    monkeypatch.delattr(os, "fork")
    with pytest.raises(UserError) as refusal:
        Sandbox(unconfined=True)
    manual = (ROOT / "docs/container.md").read_text(encoding="utf-8")
    commands = [line.strip() for line in str(refusal.value).splitlines() if "docker " in line]
    assert [command in manual for command in commands] == [True, True]


def test_a_private_folder_inside_another_opens_nothing_beside_it(tmp_path):
    for name in ("numpy", "grader/course", "grader/code"):
        (tmp_path / name).mkdir(parents=True)
    private = [tmp_path / "grader", tmp_path / "grader/course"]
    assert readable_paths([tmp_path], private) == [tmp_path / "numpy"]
