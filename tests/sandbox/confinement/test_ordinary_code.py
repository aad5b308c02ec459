"""What works in Jupyter works when confined, on the newest Landlock and on the oldest."""

from dataclasses import replace

import pytest

from autograder.kit.protocol import Limit, Stopped
from autograder.sandbox.confinement.guards import choose_confinement
from autograder.sandbox.host.launcher import Sandbox
from autograder.sandbox.wire.limits import Limits
from tests.sandbox.confinement.running import attempt

STANDARD = {
    "copies": """
import shutil
os.mkdir('d')
open('d/a', 'w').write('1')
shutil.copy('d/a', 'b'), shutil.copy2('d/a', 'c'), shutil.copytree('d', 'e'), shutil.move('b', 'e')
shutil.unpack_archive(shutil.make_archive('t', 'tar', 'e'), 'f')
subprocess.run('cp -p c g && touch h && mkdir i && tar xf t.tar -C i', shell=True, check=True)
assert [open(name).read() for name in ('c', 'e/a', 'f/b', 'g', 'h', 'i/a')] == [*'1111', '', '1']
""",
    "touch": """
import pathlib, sys
pathlib.Path('a').touch(), pathlib.Path('a').touch(), os.utime('a')
subprocess.run([sys.executable, '-Sc', 'import pathlib; pathlib.Path("b").touch()'], check=True)
assert sorted(os.listdir()) == ['a', 'b']
""",
    "thread pool": """
from multiprocessing.pool import ThreadPool
with ThreadPool() as pool:
    assert sum(pool.map(abs, range(101))) == 5050
""",
    "asyncio": """
import asyncio
async def both():
    return await asyncio.gather(asyncio.to_thread(abs, -1), asyncio.sleep(0.01, 2))
assert await both() == [1, 2]
""",
    "process pools": """
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
def square(k):
    return k * k
for context in (multiprocessing, multiprocessing.get_context('spawn')):
    with context.Pool() as pool:
        assert pool.map(square, range(4)) == [0, 1, 4, 9]
with ProcessPoolExecutor() as pool:
    assert sum(pool.map(square, range(4))) == 14
""",
    "a shared value and its lock": """
import multiprocessing
total = multiprocessing.Value('i')
def count():
    for _ in range(2000):
        with total.get_lock():
            total.value += 1
workers = [multiprocessing.Process(target=count) for _ in range(3)]
[each.start() for each in workers], [each.join() for each in workers]
assert total.value == 6000
""",
    "ending its own program": """
program = subprocess.Popen(['sleep', '600'])
program.terminate()
assert program.wait() == -15
""",
}
LIBRARIES = {
    "scikit-learn": """
import joblib, numpy as np
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
x, y = np.repeat([[0.0], [9.0]], 20, axis=0), np.repeat([0, 1], 20)
assert sorted(KMeans(2, n_init=1).fit(x).cluster_centers_.ravel()) == [0, 9]
assert cross_val_score(RandomForestClassifier(3, n_jobs=-1), x, y, n_jobs=-1).min() == 1
assert joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(k) for k in (-1, -2)) == [1, 2]
""",
    "polars": """
import polars as pl
pl.DataFrame({'k': range(101)}).write_csv('k.csv')
sums = pl.scan_csv('k.csv').group_by(pl.col('k') % 2).agg(s=pl.col('k').sum()).collect()
assert sums['s'].sum() == 5050
""",
    "numba": """
import numba
@numba.njit(parallel=True)
def total(n):
    s = 0
    for k in numba.prange(n + 1):
        s += k
    return s
numba.set_num_threads(4)
assert total(100) == 5050
""",
}


@pytest.fixture(scope="module")
def oldest():
    with Sandbox(confinement=replace(choose_confinement([]), landlock=1)) as started:
        yield started


@pytest.mark.parametrize("kernel", ["sandbox", "oldest"])
@pytest.mark.parametrize("name", STANDARD)
def test_the_standard_library_works(request, kernel, name):
    assert attempt(request.getfixturevalue(kernel), STANDARD[name]) is None


@pytest.mark.parametrize(
    "name",
    ["polars", *(pytest.param(n, marks=pytest.mark.slow) for n in ("scikit-learn", "numba"))],
)
def test_a_library_works_in_the_memory_of_a_small_container(sandbox, name):
    assert attempt(sandbox, LIBRARIES[name], Limits(memory_mb=400)) is None


def test_the_machines_cores_do_not_decide_the_size_of_a_pool(sandbox):
    source = """
import multiprocessing.pool, threading, polars
assert os.cpu_count() == multiprocessing.cpu_count() == multiprocessing.pool.ThreadPool()._processes == 4
assert polars.thread_pool_size() == 1
"""
    assert attempt(sandbox, source) is None


def test_a_change_to_a_missing_file_is_still_an_error(sandbox):
    assert attempt(sandbox, "os.chmod('missing', 0o600)").kind == "FileNotFoundError"


def test_addresses_that_are_only_reserved_are_not_memory(sandbox):
    reserve = "import mmap\nkept = mmap.mmap(-1, 2**34, flags=mmap.MAP_PRIVATE, prot={})"
    assert attempt(sandbox, reserve.format(0)) is None
    with pytest.raises(Stopped) as stop:
        attempt(sandbox, "kept = bytearray(2**34)")
    assert stop.value.limit is Limit.MEMORY


def test_what_a_pool_shares_counts_once_and_what_it_does_not_share_adds_up(sandbox):
    source = """
import multiprocessing, time
shared = b'x' * 60 * 2**20
def work(megabytes):
    own = b'y' * megabytes * 2**20
    time.sleep({seconds})
with multiprocessing.Pool(4) as pool:
    pool.map(work, [{own}] * 4)
"""
    limits = Limits(memory_mb=160)
    assert attempt(sandbox, source.format(own=1, seconds=0.3), limits) is None
    with pytest.raises(Stopped) as stop:
        attempt(sandbox, source.format(own=70, seconds=100), limits)
    assert stop.value.limit is Limit.MEMORY
