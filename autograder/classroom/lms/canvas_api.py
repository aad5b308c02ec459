"""One assignment on Canvas, through its REST API."""

import hashlib
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, timedelta
from functools import partial
from typing import Any
from urllib.parse import unquote_plus, urlencode

from autograder.classroom.lms import canvas
from autograder.classroom.lms.facts import ON_TIME, Enrolment, Identity, Label, Lateness, Status
from autograder.classroom.lms.web import (
    Connection,
    FeedbackFile,
    LmsGrade,
    RemoteFile,
    Reply,
    RequestRefused,
    TokenRefused,
    find_origin,
    map_requests,
)
from autograder.errors import UserError

# The assignment's own page, a page below it, or SpeedGrader.
ADDRESS = re.compile(
    r"/courses/(?P<course>\d+)/"
    r"(?:assignments/|gradebook/speed_grader\?(?:.*&)?assignment_id=)(?P<assignment>\d+)"
)
HOW_TO_GET_A_TOKEN = "In Canvas, make one under Account, Settings, New Access Token."
MOST_READ_ONE_BY_ONE = 30
Json = dict[str, Any]


class CanvasAssignment:
    lms = "canvas"
    takes_bonus = True
    why_no_download_ids = ""

    def __init__(self, address: str, token: str) -> None:
        ids = ADDRESS.search(address)
        assert ids, "the caller chose this class by the address"
        origin = find_origin(address)
        self._connection = Connection(origin, token)
        self._api = f"{origin}/api/v1"
        self._course = f"{self._api}/courses/{ids['course']}"
        self._url = f"{self._course}/assignments/{ids['assignment']}"
        self.address = self._url.replace("/api/v1", "", 1)
        self._settings = self._call("GET", f"{self._url}?override_assignment_dates=false")
        self.title: str = self._settings["name"]
        self.column = ids["assignment"]
        self.points = float(self._settings.get("points_possible") or 0)
        self.closed = _explain_closed(self._settings)
        self.spreads_group_grades = not self._settings.get("grade_group_students_individually")
        self.deducts_for_lateness: bool | None = self._has_late_policy()
        self.is_anonymous = bool(self._settings.get("anonymize_students"))
        self.shows_receipts = not self._settings.get("post_manually")
        self._submissions: list[Json] = []

    def list_students(self) -> dict[str, Enrolment]:
        self._submissions = self._list(f"{self._url}/submissions", "submission_history")
        groups = dict(self._list_group_members())
        sections = {
            section["id"]: section["name"] for section in self._list(f"{self._course}/sections")
        }
        # The list of students leaves out Canvas's own Test Student, who has a submission too.
        users = self._list(
            f"{self._course}/users", "enrollments", "email", **{"enrollment_type[]": "student"}
        )
        known = {user["id"]: user for user in users}
        students = {}
        for submission in self._submissions:
            if (user := known.get(submission["user_id"])) is None:
                continue
            identity = self._identify(user, submission, sections)
            group = groups.get(str(user["id"]), "")
            students[str(user["id"])] = Enrolment(identity, group, _read_status(submission))
        return students

    def list_files(self, students: Mapping[str, Enrolment]) -> list[RemoteFile]:
        files = []
        for submission in self._submissions:
            if (enrolment := students.get(str(submission["user_id"]))) is None:
                continue
            for attempt in submission.get("submission_history") or [submission]:
                time = _read_time(attempt.get("submitted_at"))
                for attachment in attempt.get("attachments") or ():
                    name = _restore_name(attachment)
                    student = enrolment.student
                    label = Label((student,), name, time=time, number=attempt["attempt"])
                    hand_in = f"{student.lms_id}/{attempt['attempt']}"
                    files.append(RemoteFile(label, hand_in, attachment["url"], attachment["size"]))
        return files

    def download(self, file: RemoteFile) -> bytes:
        return self._request("GET", file.url).content

    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]:
        include = "submission_comments"
        if len(users) <= MOST_READ_ONE_BY_ONE:
            urls = [f"{self._url}/submissions/{user}?include[]={include}" for user in users]
            found = map_requests(partial(self._call, "GET"), urls)
        else:
            found = self._list(f"{self._url}/submissions", include)
        grades = {str(submission["user_id"]): self._read_grade(submission) for submission in found}
        return {user: grade for user, grade in grades.items() if user in users}

    def post(self, user: str, score: float | None, feedback: FeedbackFile | None) -> None:
        url = f"{self._url}/submissions/{user}"
        form: dict[str, object] = {}
        if score is not None:
            # Otherwise a number that is also a grade in the course's scheme is read as that grade.
            form |= {"submission[posted_grade]": score, "prefer_points_over_scheme": "true"}
        if feedback:
            form["comment[text_comment]"] = feedback.comment
            form["comment[file_ids][]"] = self._upload(f"{url}/comments/files", feedback)
        self._call("PUT", url, form)

    def _has_late_policy(self) -> bool:
        reply = self._connection.request("GET", f"{self._course}/late_policy")
        if reply.status != 200:
            # A course that never had one gives 404. If we may not look, it may have one.
            return reply.status != 404
        return bool(reply.read_json()["late_policy"]["late_submission_deduction_enabled"])

    def _identify(self, user: Json, submission: Json, sections: Mapping[int, str]) -> Identity:
        # Only this assignment's two names for a student share it, so they join once it is revealed.
        link = f"canvas-user:{user['id']}:{self.column}"
        if self.is_anonymous:
            code = submission.get("anonymous_id") or hashlib.sha256(link.encode()).hexdigest()[:8]
            key = f"{canvas.LMS.anonymous_prefix}{code}"
            return Identity(key, key, self.lms, key, aliases=(link,))
        aliases = [link, *(user.get(field) for field in ("email", "login_id", "sis_user_id"))]
        section_ids = [enrolment["course_section_id"] for enrolment in user.get("enrollments", ())]
        return canvas.identify(
            user["sortable_name"],
            str(user["id"]),
            aliases=list(filter(None, aliases)),
            section=", ".join(sorted({sections[id] for id in section_ids if id in sections})),
        )

    def _read_grade(self, submission: Json) -> LmsGrade:
        comments = submission.get("submission_comments") or ()
        files = (file for comment in comments for file in comment.get("attachments") or ())
        return LmsGrade(
            score=submission.get("entered_score", submission.get("score")),
            closed=bool(submission.get("excused")),
            feedback_names=frozenset(file["display_name"] for file in files),
        )

    def _list_group_members(self) -> Iterator[tuple[str, str]]:
        if category := self._settings.get("group_category_id"):
            for group in self._list(f"{self._api}/group_categories/{category}/groups"):
                for user in self._list(f"{self._api}/groups/{group['id']}/users"):
                    yield str(user["id"]), group["name"]

    def _upload(self, url: str, file: FeedbackFile) -> int:
        ticket = self._call("POST", url, {"name": file.name, "size": len(file.content)})
        store, form = ticket["upload_url"], ticket["upload_params"]
        reply = self._connection.request("POST", store, form, file, with_token=False)
        if reply.status >= 400:
            raise RequestRefused(
                f"Canvas's file store refused the file, with status {reply.status}."
            )
        return int(reply.read_json()["id"])

    def _list(self, url: str, *include: str, **query: str) -> list[Json]:
        url += "?" + urlencode({"per_page": 100, "include[]": include, **query}, doseq=True)
        items, visited = [], set()
        while url and url not in visited:
            visited.add(url)
            reply = self._request("GET", url)
            items += reply.read_json()
            url = reply.next_page
        return items

    def _call(self, method: str, url: str, form: Mapping[str, object] | None = None) -> Json:
        answer: Json = self._request(method, url, form).read_json()
        return answer

    def _request(self, method: str, url: str, form: Mapping[str, object] | None = None) -> Reply:
        reply = self._connection.request(method, url, form)
        origin = self._connection.origin
        if reply.status == 401 and "WWW-Authenticate" in reply.headers:
            raise TokenRefused(f"{origin} does not accept this token. {HOW_TO_GET_A_TOKEN}")
        if reply.status in (401, 403):
            raise RequestRefused("Canvas does not let this token's owner grade here.")
        if reply.status == 404:
            raise RequestRefused(f"{origin} has no such assignment or file. Check the address.")
        if reply.status >= 500:
            raise UserError(f"{origin} failed with status {reply.status}. Try again later.")
        if reply.status >= 400:
            said = self._connection.quote(reply.content.decode(errors="replace"))
            raise RequestRefused(f"Canvas refused: {said}.")
        return reply


def _explain_closed(settings: Json) -> str:
    if settings.get("grading_type") in ("pass_fail", "not_graded"):
        return "it is not graded in points"
    if settings.get("moderated_grading"):
        return "its grading is moderated"
    return ""


def _restore_name(attachment: Json) -> str:
    """Take off the number that Canvas adds to a name that it has had before."""
    shown: str = attachment["display_name"]
    restored = canvas.REPEAT.sub("", shown)
    was_renamed = unquote_plus(attachment.get("filename", "")).endswith(restored)
    return restored if was_renamed or shown.endswith(".py") else shown


def _read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def _read_status(submission: Json) -> Status:
    time = _read_time(submission.get("submitted_at"))
    # A teacher's word on the latest attempt outranks its time.
    lateness = None
    if submission.get("late_policy_status") == "late":
        by = timedelta(seconds=submission.get("seconds_late") or 0)
        lateness = Lateness(by, by)
    elif time and submission.get("late_policy_status"):
        lateness = ON_TIME
    due = _read_time(submission.get("cached_due_date"))
    return Status(time, lateness, due, excused=bool(submission.get("excused")))
