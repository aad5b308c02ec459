"""The checks that you run in your notebooks. Keep this folder beside them."""

import contextlib
import shutil
import sys
import tempfile
import zlib
from pathlib import Path

# Python would compile a zip anew at every start, so it is unpacked once if that can be done.
_packed = Path(__file__).with_name("kit.zip")
_unpacked = _packed.with_name("__pycache__") / str(zlib.crc32(_packed.read_bytes()))
if not (_unpacked.exists() or sys.dont_write_bytecode):
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory(dir=_unpacked.parent) as _draft:
        shutil.unpack_archive(_packed, Path(_draft, "whole"))
        Path(_draft, "whole").rename(_unpacked)
__path__ += [str(_unpacked), str(_packed)]

from .kit import *
from .kit.live import Case
from .kit.protocol import CaseCode
from .kit.live import LiveTest
from .kit.solution import CellPlot
from .kit.solution import CellTest
from .kit.solution import Form
from .kit.solution import Value
from .kit.judges.compare import Standard
from .kit.protocol import Observed
from .kit.protocol import Box
from .kit.protocol import Panel
from .kit.protocol import PlotAxis
from .kit.protocol import PlotLayer
from .kit.solution import make_check

# Public checks that were built by version 0.2 import from these two modules.
sys.modules["selfcheck.core.live"] = sys.modules["selfcheck.protocol.live"] = sys.modules[__name__]
