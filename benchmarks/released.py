"""Install version 0.2.0 from the repository's history, and drive its review."""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from tests.classroom.driver import Refused, soup, text_of, week_of
from tests.support import ROOT

COMMIT = "1fcc1c8"


def install_release() -> Path:
    """Its `smac`, in an environment of its own, which later calls use again."""
    folder = Path(tempfile.gettempdir()) / f"smac-{COMMIT}"
    program = folder / ".venv/bin/smac"
    if not program.exists():
        folder.mkdir(exist_ok=True)
        tree = subprocess.check_output(["git", "archive", COMMIT], cwd=ROOT)
        subprocess.run(["tar", "-x"], cwd=folder, input=tree, check=True)
        command = ["uv", "sync", "--quiet", "--frozen", "--no-dev", "--python", sys.executable]
        environment = os.environ | {"UV_PROJECT_ENVIRONMENT": str(folder / ".venv")}
        subprocess.run(command, cwd=folder, env=environment, check=True)
    return program


@dataclass
class ReleasedReview:
    """The actions of `driver.Review`, on the pages of 0.2.0, which sent JSON."""

    address: str
    token: str
    marker: str = "Tess"

    def call(self, path: str, body: object = None) -> str:
        headers = {"Content-Type": "application/json", "Cookie": f"smac-marker={self.marker}"}
        data = None if body is None else json.dumps(body).encode()
        request = Request(f"{self.address}{path}?token={self.token}", data, headers)
        try:
            with build_opener(ProxyHandler({})).open(request) as reply:
                return reply.read().decode()
        except HTTPError as error:
            with error:
                raise Refused(soup(error.read())) from None

    def id_of(self, student: str) -> str:
        """No page links to a student whose only work was dismissed, so this is worked out."""
        return hashlib.sha256(student.encode()).hexdigest()[:16]

    def mark(
        self,
        student: str,
        question: str,
        score: float | None = None,
        comment: str = "",
        *,
        met: list[int] | None = None,
        assignment: str = "",
        together: bool = False,
    ) -> None:
        """With `together`, it is given as from the queue: to all with this answer and mark."""
        data = self._read_page(student, assignment or week_of(question))
        (shown,) = (each for each in data["standings"] if each["question"] == question)
        body = {key: shown[key] for key in ("student", "assignment", "question", "basis", "seen")}
        body |= {"score": score, "comment": comment, "together": together}
        if met:
            items = [data["rubrics"][question][place] for place in met]
            points = min(sum(item["points"] for item in items), shown["possible"])
            body |= {"score": points, "met": [item["id"] for item in items]}
        elif met is not None:
            body["score"] = 0
        assert json.loads(self.call("/marks", body))["saved"]

    def edit_item(self, question: str, place: int, **changes: object) -> None:
        week = week_of(question)
        link = soup(self.call(f"/students/{week}")).select_one("td a")
        item = self._read_page(text_of(link), week)["rubrics"][question][place]
        self.call(f"/mark/{week}/{question}/rubric", item | changes)

    def add_item(self, question: str, text: str, points: float, assignment: str = "") -> None:
        path = f"/mark/{assignment or week_of(question)}/{question}/rubric"
        self.call(path, {"text": text, "points": points})

    def attempts(self, student: str):
        return soup(self.call(f"/attempts/{self.id_of(student)}"))

    def press(self, student: str, kind: str, about: str = "") -> None:
        buttons = self.attempts(student).select(f"[data-kind={kind}]")
        rows = ["attempt", "decision", "notice"]
        fitting = [each for each in buttons if about in text_of(each.find_parent(class_=rows))]
        if not fitting:
            raise LookupError(f"{student} has no {kind} beside {about!r}.")
        self._decide(student, kind, fitting[-1]["data-subject"])

    def join(self, student: str, other: str, *, confirm: bool = False) -> None:
        """It never asked whether the TA was sure."""
        self._decide(student, "join", other)

    def _decide(self, student: str, kind: str, subject: str) -> None:
        self.call(f"/attempts/{self.id_of(student)}", {"kind": kind, "subject": subject})

    def _read_page(self, student: str, assignment: str) -> dict:
        page = soup(self.call(f"/students/{assignment}/{self.id_of(student)}"))
        return json.loads(page.find(id="data").string)
