"""Read a submitted file as a list of cells, and find the written answers among them."""

import base64
import hashlib
import json
import mimetypes
import re
import warnings
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.util import decode_source
from itertools import accumulate
from typing import Any
from urllib.parse import unquote

MAX_SAVED_CHARACTERS = 50_000
SKIPPING_TAGS = ("otter_ignore", "skip-execution")
PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
SAVE_AGAIN = "Hand in the notebook itself, the .ipynb file that Jupyter saves."
# A single notebook carries its checks and data between these lines. Grading brings its own.
PACKED_BEGIN = "# @title Run this cell first. It unpacks this notebook's checks and data."
PACKED_END = "# End of the packed files."
# The first line of each cell that export adds to a notebook, which may be mended and handed in again.
FEEDBACK_MARK = "<!-- Feedback from course staff. The grader skips this cell. -->"
OTHER_FORMATS = (
    (rb"%PDF", "a PDF"),
    (rb"(\xef\xbb\xbf)?\s*<", "an HTML page"),
    (rb"PK\x03\x04", "a zip or an Office document"),
    (rb"\x89PNG|\xff\xd8\xff", "a picture"),
    (rb"\{\\rtf", "a rich-text document"),
)
ADDRESS = re.compile(r"""(?:\]\( *<?|\bsrc=["'])([^()<>"'\n]{1,255})""")
# The handout puts an HTML comment on each side of a written answer, in cells that students can't
# edit. They survive added cells, lost metadata, a reworded master and export as a script.
PLACEHOLDER = "_Type your answer here, replacing this text._"
END_MARK = "<!-- END ANSWER -->"


class Unreadable(Exception):
    """The file is not a notebook; the text says what it is instead."""


@dataclass(frozen=True)
class Cell:
    source: str
    is_code: bool
    id: str = ""
    # The number beside the cell when the notebook was saved; 0 if it had not been run.
    run_order: int = 0
    # What the saved notebook shows: the text that the cell displayed, and its error's kind.
    # Like the run number, these are evidence for a TA, and never decide a score.
    saved_text: str = ""
    saved_error: str = ""
    # A Markdown cell's pasted pictures: by name, the content by MIME type.
    attachments: dict[str, dict[str, str]] = field(default_factory=dict, hash=False)
    # From its metadata: nbgrader's name for it, whether Otter leaves it out, and the tests that
    # Otter runs after it.
    grade_id: str = ""
    ignored: bool = False
    checks_after: tuple[str, ...] = ()
    # Whether it is a piece of a Python script, and no notebook's cell.
    from_script: bool = False
    # The pictures among its saved outputs, each as its MIME type and its content.
    saved_pictures: tuple[tuple[str, str], ...] = ()


Cells = tuple[Cell, ...]


def read_notebook(name: str, data: bytes) -> Cells:
    """The cells of a notebook, or of its export as a Python script."""
    if not data.strip():
        raise Unreadable(f"The file is empty. {SAVE_AGAIN}")
    for signature, kind in OTHER_FORMATS:
        if re.match(signature, data):
            raise Unreadable(f"The file is {kind}, not a notebook. {SAVE_AGAIN}")
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        if re.match(rb"[^\w#]{0,8}\{", data):
            raise Unreadable(
                f"The notebook is cut off or damaged ({error}). {SAVE_AGAIN}"
            ) from None
        if not re.search(r"\.(py|ipynb)\b", name, re.IGNORECASE):
            raise Unreadable(f"The file is not a notebook. {SAVE_AGAIN}") from None
        return _read_script_cells(data)
    try:
        return cells_of(document)
    except Exception as error:  # nbformat's converters raise many kinds on a malformed file
        raise Unreadable(f"The file is JSON, but not a notebook. {SAVE_AGAIN}") from error


def cells_of(document: dict[str, Any]) -> Cells:
    """Read only what grading needs of a notebook, so that one which fails the schema still reads."""
    if "worksheets" in document:
        import nbformat

        old = nbformat.v3.to_notebook_json({"metadata": {}, "nbformat_minor": 0, **document})
        document = nbformat.v4.upgrade(old, from_version=3, from_minor=0)
        document["cells"] = [{**cell, "id": ""} for cell in document["cells"]]
    return _without_feedback(
        _read_cell(cell) for cell in document["cells"] if isinstance(cell, dict)
    )


def _without_feedback(cells: Iterable[Cell]) -> Cells:
    return tuple(c for c in cells if c.is_code or not c.source.startswith(FEEDBACK_MARK))


def _read_cell(cell: dict[str, Any]) -> Cell:
    saved = cell.get("outputs")
    outputs = (
        [output for output in saved if isinstance(output, dict)] if isinstance(saved, list) else []
    )
    bundles = [_read_bundle(output.get("data")) for output in outputs]
    texts = (
        bundle.get("text/plain") or _join_lines(output.get("text"))
        for output, bundle in zip(outputs, bundles, strict=True)
    )
    pasted = cell["attachments"] if isinstance(cell.get("attachments"), dict) else {}
    metadata = _read_part(cell, "metadata", dict)
    for_otter, tags = _read_part(metadata, "otter", dict), _read_part(metadata, "tags", list)
    return Cell(
        _read_source(cell.get("source")),
        cell.get("cell_type") == "code",
        _join_lines(str(cell.get("id", ""))),
        count if isinstance(count := cell.get("execution_count"), int) else 0,
        "\n".join(texts)[-MAX_SAVED_CHARACTERS:],
        "".join(_join_lines(output.get("ename")) for output in outputs)[:80],
        {_join_lines(name): _read_bundle(bundle) for name, bundle in pasted.items()},
        _join_lines(_read_part(metadata, "nbgrader", dict).get("grade_id")),
        any(tag in tags for tag in SKIPPING_TAGS) or bool(for_otter.get("ignore")),
        tuple(map(_join_lines, _read_part(for_otter, "tests", list))),
        saved_pictures=tuple(
            (kind, bundle[kind]) for bundle in bundles for kind in PICTURE_TYPES if kind in bundle
        ),
    )


def _read_part(whole: dict[str, Any], key: str, kind: type) -> Any:
    return part if isinstance(part := whole.get(key), kind) else kind()


def _read_bundle(bundle: Any) -> dict[str, str]:
    entries = bundle.items() if isinstance(bundle, dict) else ()
    return {_join_lines(kind): _join_lines(content) for kind, content in entries}


def _join_lines(lines: Any) -> str:
    parts = lines if isinstance(lines, list) else [lines]
    # JSON can hold half of a surrogate pair, which no page or table can.
    return "".join(p for p in parts if isinstance(p, str)).encode(errors="replace").decode()


def normalise_text(source: str) -> str:
    """A cell's text without the blank lines and trailing spaces that editors change."""
    return "\n".join(line.rstrip() for line in source.split("\n") if line.strip())


def _read_source(source: str | list[str] | None) -> str:
    text = re.sub(r"\r\n?", "\n", "".join(source or ""))
    if text.startswith(PACKED_BEGIN):
        text = text.split(f"{PACKED_END}\n", 1)[-1]
    return _join_lines(text)


def _read_script_cells(data: bytes) -> Cells:
    import jupytext

    try:
        text = decode_source(data)
        layout = "py:percent" if re.search(r"^# ?%%(\s|$)", text, re.MULTILINE) else "py:light"
        with warnings.catch_warnings(action="ignore"):
            script = jupytext.reads(text, fmt=layout)
    except Exception as error:  # jupytext passes on whatever its parsers raise
        raise Unreadable(f"The file is neither a notebook nor Python text. {SAVE_AGAIN}") from error
    return _without_feedback(
        Cell(_read_source(cell.source), cell.cell_type == "code", from_script=True)
        for cell in script.cells
    )


def with_linked_pictures(notebook: Cells, beside: Mapping[str, bytes]) -> Cells:
    """Attach the handed-in pictures that Markdown cells link to, as if they had been pasted."""

    @cache
    def bundle(path: str) -> dict[str, str]:
        kind = mimetypes.guess_type(path)[0] or ""
        return {kind: base64.b64encode(beside[path]).decode()} if kind in PICTURE_TYPES else {}

    def attached(cell: Cell) -> Cell:
        addresses = (unquote(address.strip()) for address in ADDRESS.findall(cell.source))
        paths = {address: address.removeprefix("./") for address in addresses}
        linked = {a: bundle(path) for a, path in paths.items() if path in beside and bundle(path)}
        return replace(cell, attachments=linked | cell.attachments) if linked else cell

    return tuple(cell if cell.is_code or not beside else attached(cell) for cell in notebook)


def begin_mark(question: str) -> str:
    return f"<!-- BEGIN ANSWER {question} -->"


def answer_cell_id(question: str, number: int = 1) -> str:
    # A cell's id can't have a dot.
    return f"answer-{question}"[:60].replace(".", "-") + (f"--{number}" if number > 1 else "")


def holds_answer(cell_id: str, question: str) -> bool:
    """Say whether a cell's id is that of one of a question's answer cells."""
    return cell_id.split("--")[0] == answer_cell_id(question)


def read_written_answer(notebook: Cells, question: str) -> str | None:
    """The student's text: empty if there is none, and None if its place can't be found."""
    text = "\n\n".join(cell.source for cell in notebook)
    marked = [
        strip_placeholder(found)
        for found in _between(re.escape(begin_mark(question))).findall(text)
    ]
    # The cell's id finds an answer that was moved away from its question.
    by_id = [
        strip_placeholder(cell.source) for cell in notebook if cell.id == answer_cell_id(question)
    ]
    if not marked and not by_id:
        return None
    parts = list(dict.fromkeys(filter(None, marked)))
    parts += [part for part in by_id if part and not any(part in known for known in parts)]
    return "\n\n".join(parts)


def find_answer_indexes(notebook: Cells, question: str) -> list[int]:
    """The cells that hold a written answer, or the place for it if it is blank."""
    parts = _marked_parts(notebook, re.escape(begin_mark(question)))
    own = [index for index, cell in enumerate(notebook) if cell.id == answer_cell_id(question)]
    filled = {index for index, part in parts if strip_placeholder(part)}
    filled |= {index for index in own if strip_placeholder(notebook[index].source)}
    return sorted(filled) or own


def find_claimed_indexes(notebook: Cells) -> set[int]:
    """The cells that hold an answer to any question, also one of another assignment."""
    parts = _marked_parts(notebook, re.escape(begin_mark("NAME")).replace("NAME", r"\S{1,200}"))
    by_id = {index for index, cell in enumerate(notebook) if cell.id.startswith("answer-")}
    return by_id | {index for index, part in parts if strip_placeholder(part)}


def is_as_built(cell: Cell) -> bool:
    """Say whether a cell is unchanged from any version of the handout, whose ids come from the text."""
    return cell.id == hashlib.sha256(f"{cell.source}1".encode()).hexdigest()[:12]


def _between(begin: str) -> re.Pattern[str]:
    return re.compile(rf"{begin}(.*?)(?:{END_MARK}|(?=<!-- BEGIN ANSWER)|\Z)", re.DOTALL)


def _marked_parts(notebook: Cells, begin: str) -> Iterator[tuple[int, str]]:
    """The index of each cell that reaches in between the marks, and that part of its text."""
    text = "\n\n".join(cell.source for cell in notebook)
    starts = list(accumulate((len(cell.source) + 2 for cell in notebook), initial=0))
    for found in _between(begin).finditer(text):
        low, high = found.span(1)
        for index in range(bisect(starts, low) - 1, bisect(starts, high)):
            yield index, text[max(low, starts[index]) : min(high, starts[index + 1])]


def strip_placeholder(text: str) -> str:
    """Give a text without the placeholder, or nothing if only markup is left."""
    words = text.replace(PLACEHOLDER, "").replace(PLACEHOLDER.strip("_"), "")
    return words.strip() if words.strip(" \n#_") else ""
