"""The checks that you run in your notebooks. Keep this folder beside them."""

import sys
from pathlib import Path

__path__.append(str(Path(__file__).with_name("kit.zip")))

from .kit import *
from .kit.core.live import Case
from .kit.protocol.live import CaseCode
from .kit.core.live import LiveTest

# Public checks that were built by version 0.2 import from these two modules.
sys.modules["selfcheck.core.live"] = sys.modules["selfcheck.protocol.live"] = sys.modules[__name__]
