"""One word for one thing: no two of the grader's types share a name."""

import re
from collections import defaultdict

from autograder.disk import paths_under
from tests.support import ROOT

# A public class, or an alias of a type.
TYPE = re.compile(r"^(?:class ([A-Z]\w*)|([A-Z]+[a-z]\w*) = )", re.MULTILINE)


def test_no_two_types_share_a_name():
    places = defaultdict(set)
    for path in paths_under(ROOT / "autograder"):
        if path.suffix == ".py":
            for names in TYPE.findall(path.read_text(encoding="utf-8")):
                places["".join(names)].add(str(path.relative_to(ROOT)))
    assert len(places) > 100
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}
