"""What a student's process may read: Python, its libraries and the system's, and nothing private."""

import site
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

SYSTEM = (
    *("/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/libexec"),
    *("/usr/local/bin", "/usr/local/lib", "/usr/share/fonts", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types", "/dev/urandom", "/dev/random"),
    *("/dev/zero", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)
OWN_PACKAGES = ("smac", "autograder")


def own_folders() -> list[Path]:
    """The reference functions and the grader, which holds the packaged course."""
    return [Path(__file__).resolve().parents[3] / name for name in OWN_PACKAGES]


def library_roots() -> list[Path]:
    """An editable install puts a whole repository on the path; only real library folders count."""
    prefixes = {Path(sys.prefix), Path(sys.base_prefix)}
    python = [
        prefix / name for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")
    ]
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    found = {
        Path(str(path)).resolve() for path in (*SYSTEM, *python, *site.getsitepackages(), *packages)
    }
    return sorted(path for path in found if path.exists() and found.isdisjoint(path.parents))


def readable_paths(roots: list[Path], private: Iterable[Path]) -> list[Path]:
    """Landlock can only allow, so a folder that holds something private is allowed entry by entry."""
    copies = [
        folder / name
        for root in roots
        for folder in (root, *root.glob("python*/*-packages"))
        for name in OWN_PACKAGES
        if (folder / name).exists()
    ]
    hidden = {path.resolve() for path in (*private, *own_folders(), *copies)}
    holding = {parent for path in hidden for parent in path.parents}

    def allowed(path: Path) -> Iterator[Path]:
        if path in hidden:
            return
        if path in holding:
            for entry in path.iterdir():
                # A link needs no rule of its own: Landlock judges where it leads.
                if not entry.is_symlink():
                    yield from allowed(entry)
        else:
            yield path

    return [path for root in roots for path in allowed(root)]
