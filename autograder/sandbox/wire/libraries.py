"""Which large libraries a notebook's process starts with. Each one makes its forks dearer."""

_PANDAS, _SCIPY = ("pandas.plotting._matplotlib",), ("scipy.stats", "scipy.optimize")
# What to load for code that names a package.
LARGE_LIBRARIES = {
    "pandas": _PANDAS,
    "scipy": _SCIPY,
    "seaborn": (*_PANDAS, *_SCIPY, "seaborn"),
    "statsmodels": (*_PANDAS, *_SCIPY),
}
# In the sandbox's folder: the modules to load in place of those, as a JSON list.
WARM_LIST = "warm.json"
# A request for a process is one byte, with a bit for each of those packages, and one for that list.
WANTS_NOTHING, WANTS_WARM_LIST = b"\x00", b"\x80"


def request_for(code: str) -> bytes:
    return bytes([sum(1 << bit for bit, name in enumerate(LARGE_LIBRARIES) if name in code)])


def modules_in(request: bytes) -> list[str]:
    wanted = (each for bit, each in enumerate(LARGE_LIBRARIES.values()) if request[0] >> bit & 1)
    return [module for each in wanted for module in each]
