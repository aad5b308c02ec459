"""One assignment on Moodle, through the web services of its mobile app."""

import html
import re
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from decimal import Decimal
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from autograder.classroom.lms.facts import Enrolment, Identity, Label, Status
from autograder.classroom.lms.moodle import COLUMN, LMS, identify_owner
from autograder.classroom.lms.sending import Target
from autograder.classroom.lms.web import (
    Connection,
    FeedbackFile,
    Json,
    LmsAssignment,
    LmsGrade,
    RemoteFile,
    RequestRefused,
    TokenRefused,
    find_origin,
    map_requests,
)
from autograder.errors import UserError

ADDRESS = re.compile(r"/mod/assign/view\.php\?(?:.*&)?id=(?P<module>\d+)")
NO_RIGHT = "Moodle does not let this token's owner grade here."
NO_SERVICE = "This Moodle has its mobile web service off. Ask its administrator, or use downloads."
NO_ASSIGNMENT = "Moodle has no assignment at this address."
# What Moodle's error codes mean for a TA.
ERRORS = {
    "nopermissions": NO_RIGHT,
    "requireloginerror": NO_RIGHT,
    "accessexception": "This token has expired, or is not for Moodle's mobile web service.",
    "enablewsdescription": NO_SERVICE,
    "servicenotavailable": NO_SERVICE,
    "invalidrecord": NO_ASSIGNMENT,
    "invalidrecordunknown": NO_ASSIGNMENT,
    "invalidcoursemodule": NO_ASSIGNMENT,
    "dmlwriteexception": (
        "Moodle did not save it, as happens while marking workflow hides a teacher's comment. "
        "Type this grade in Moodle, and push again after its release."
    ),
    "invalidlogin": "Moodle does not accept that user name and password.",
    "userisfilteredout": (
        "Moodle hides some students from you. Clear the filters on the assignment's page of "
        "submissions, and try again."
    ),
}
# The name of a page that was pushed, and how one from the zip of `smac export` starts.
PUSHED_NAME = re.compile(r"smac-(feedback|receipt)-[0-9a-f]+\.html")
EXPORTED_PAGE = re.compile(rb"<!doctype html><!-- [0-9a-f]+ -->\n")
# Moodle's own number for "no grade", and for "the latest attempt".
NO_GRADE = LATEST_ATTEMPT = -1


def sign_in(address: str, username: str, password: str) -> str:
    """Ask Moodle for a user's token, as its mobile app does."""
    form = {"username": username, "password": password, "service": "moodle_mobile_app"}
    connection = Connection(address, "")
    reply = connection.request("POST", f"{_find_site(address)}/login/token.php", form)
    return str(_check_answer(reply.read_json(), connection)["token"])


def _find_site(address: str) -> str:
    """Give the address of Moodle's front page, which may lie below the host's."""
    return find_origin(address) + urlsplit(address).path.partition("/mod/assign/")[0]


def _check_answer(answer: Any, connection: Connection) -> Any:
    """Raise the error that Moodle reports, which it does with status 200."""
    if not (isinstance(answer, dict) and "errorcode" in answer):
        return answer
    if answer["errorcode"] == "invalidtoken":
        raise TokenRefused(f"{connection.origin} does not accept this token.")
    said = connection.quote(answer.get("message") or answer.get("error"))
    raise RequestRefused(ERRORS.get(answer["errorcode"], f"Moodle refused: {said}."))


class MoodleAssignment(LmsAssignment):
    def __init__(self, address: str, token: str) -> None:
        ids = ADDRESS.search(address)
        assert ids, "the caller chose this class by the address"
        self._site, self._connection = _find_site(address), Connection(address, token)
        self.address = f"{self._site}/mod/assign/view.php?id={ids['module']}"
        module = self._call("core_course_get_course_module", cmid=ids["module"])["cm"]
        self._id = module["instance"]
        self._settings = settings = self._read_settings(module)
        title, points = html.unescape(settings["name"]), Decimal(str(settings["grade"]))
        self.target = Target(lms=LMS, title=title, column=COLUMN, points=points)
        self.is_anonymous = bool(settings["blindmarking"] and not settings["revealidentities"])
        self.shows_receipts = not settings["markingworkflow"]
        if points <= 0:
            self.closed = "it is not graded in points"
        elif any(area.get("method") for area in module.get("advancedgrading", ())):
            self.closed = "it is graded by a rubric or marking guide of Moodle's"
        # Members of teams who never opened the assignment. Moodle's list of grades leaves them out.
        self._unlisted: set[str] = set()

    def read_class(self) -> None:
        participants = self._list_participants()
        if self.is_anonymous:
            # Moodle gives out participants' numbers only as it first lists them.
            participants = self._list_participants()
        submissions = self._list("mod_assign_get_submissions", "submissions")
        work = {(one["userid"], one["groupid"]): one for one in submissions}
        numbers, flags = self._read_participant_numbers(), self._read_flags()
        due_times = map_requests(lambda user: self._read_due(str(user["id"]), flags), participants)
        self.students, files = {}, {}
        for user, due in zip(participants, due_times, strict=True):
            student = owner = self._identify(user, numbers.get(user["id"]))
            submission = work.get((user["id"], 0), {})
            team = ""
            if self._settings["teamsubmission"]:
                # A team's work stands under no user, and that of those in no team under no group.
                team = html.unescape(user.get("groupname", "Default group"))
                number = user.get("groupid", 0)
                if not submission and (0, number) in work:
                    self._unlisted.add(str(user["id"]))
                submission = work.get((0, number), {})
                # As a download names it, so that the two are one team.
                owner = identify_owner(team, str(number or ""))
            state = submission.get("status")
            time = _read_time(submission["timemodified"]) if state == "submitted" else None
            status = Status(time=time, due=due, draft=state in ("draft", "reopened"))
            self.students[str(user["id"])] = Enrolment(student, team, status)
            files[owner] = list(_list_handed_in(owner, submission))
        self.files = [file for own in files.values() for file in own]

    def download(self, url: str, size: int) -> bytes:
        # Raw replies name the browser's route to a file, which takes no token.
        url = re.sub(r"(/webservice)?/pluginfile\.php", "/webservice/pluginfile.php", url, count=1)
        reply = self._connection.request("POST", url, token_in="token")
        # An error comes with status 200 too, so only the size tells it from a file.
        if reply.status != 200 or len(reply.content) != size:
            raise RequestRefused("Moodle did not send a file that it lists. Try again.")
        return reply.content

    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]:
        rows = {str(row["userid"]): row for row in self._list("mod_assign_get_grades", "grades")}
        flags = self._read_flags() if self._settings["markingworkflow"] else {}
        locked = self._locked_users

        def read_grade(user: str) -> LmsGrade:
            return self._read_grade(user, rows.get(user), flags.get(user, {}), user in locked)

        return dict(zip(users, map_requests(read_grade, users), strict=True))

    def post(
        self, user: str, held: LmsGrade, score: float | None, file: FeedbackFile | None
    ) -> None:
        """Moodle saves a whole grading form, so all that should stay is sent again as it is."""
        form = {"grade": held.to_keep["grade"] if score is None else score}
        # Where a comment is hidden from us none is sent, and Moodle refuses if there is one.
        for field in _find_plugin(held.to_keep, "comments").get("editorfields", ()):
            form["plugindata[assignfeedbackcomments_editor][text]"] = field["text"]
            form["plugindata[assignfeedbackcomments_editor][format]"] = field["format"]
        if file:
            form["plugindata[files_filemanager]"] = self._upload_beside_others(file, held.to_keep)
        self._call(
            "mod_assign_save_grade",
            assignmentid=self._id,
            userid=user,
            attemptnumber=LATEST_ATTEMPT,
            addattempt=0,
            workflowstate=held.to_keep["state"],
            applytoall=0,
            **form,
        )

    def _read_settings(self, module: Json) -> Json:
        if module["modname"] != "assign":
            raise UserError(NO_ASSIGNMENT)
        query = {"courseids[0]": module["course"], "includenotenrolledcourses": 1}
        for course in self._call("mod_assign_get_assignments", **query)["courses"]:
            for settings in course["assignments"]:
                if settings["id"] == self._id:
                    return dict(settings)
        raise UserError(NO_RIGHT)

    def _list_participants(self) -> list[Json]:
        query = {"assignid": self._id, "groupid": 0, "filter": "", "includeenrolments": 0}
        return list(self._call("mod_assign_list_participants", **query))

    def _identify(self, user: Json, number: int | None) -> Identity:
        name = user["fullname"]
        prefix = LMS.member_prefix if self._settings["teamsubmission"] else ""
        if self.is_anonymous:
            number = user["recordid"]
            return Identity(f"Participant_{number}", name, LMS.name, f"{prefix}{number}")
        aliases = [user.get(field) for field in ("email", "username", "idnumber")]
        groups = sorted(html.unescape(group["name"]) for group in user.get("groups", ()))
        return Identity(
            f"{name}_{number}" if number else f"{name}_u{user['id']}",
            name,
            LMS.name,
            f"{prefix}{number}" if number else "",
            aliases=(f"moodle-user:{user['id']}", *filter(None, aliases)),
            section=", ".join(groups),
        )

    def _read_participant_numbers(self) -> dict[int, int]:
        """Give the numbers by which this assignment's downloads know users, if it has had any."""
        try:
            mappings = self._list("mod_assign_get_user_mappings", "mappings")
        except RequestRefused:
            self.has_download_ids = False
            return {}
        return {mapping["userid"]: mapping["id"] for mapping in mappings}

    def _read_flags(self) -> dict[str, Json]:
        rows = self._list("mod_assign_get_user_flags", "userflags")
        return {str(row["userid"]): row for row in rows}

    def _read_due(self, user: str, flags: dict[str, Json]) -> datetime | None:
        if extension := flags.get(user, {}).get("extensionduedate"):
            return _read_time(extension)
        participant = self._call("mod_assign_get_participant", assignid=self._id, userid=user)
        return _read_time(participant["duedate"])

    @cached_property
    def _locked_users(self) -> set[str]:
        """Give those whose grade is overridden or locked in the gradebook, where Moodle ignores ours."""
        report = self._call("gradereport_user_get_grade_items", courseid=self._settings["course"])
        return {
            str(row["userid"])
            for row in report["usergrades"]
            for item in row["gradeitems"]
            if item.get("cmid") == self._settings["cmid"]
            and (item.get("gradeisoverridden") or item.get("gradeislocked"))
        }

    def _read_grade(self, user: str, row: Json | None, flags: Json, locked: bool) -> LmsGrade:
        held: Json = {}
        # Feedback belongs to a row of grades, so a student without one has none.
        if row or user in self._unlisted:
            status = self._call("mod_assign_get_submission_status", assignid=self._id, userid=user)
            held = status.get("feedback", {})
        score = float((held.get("grade") or row or {}).get("grade") or NO_GRADE)
        has_workflow = self._settings["markingworkflow"]
        may_be_hidden = not held and user in self._unlisted and (has_workflow or self.is_anonymous)
        feedback_closed = ""
        if not self._takes_feedback_files():
            feedback_closed = "the assignment's feedback type `Feedback files` is off"
        elif row and not held and has_workflow:
            feedback_closed = "Moodle hides their present feedback until the grade is released"
        return LmsGrade(
            score=None if score < 0 else score,
            closed=locked or bool(may_be_hidden),
            feedback_names=frozenset(file["filename"] for file in _list_files(held)),
            feedback_closed=feedback_closed,
            to_keep=held | {"grade": score, "state": flags.get("workflowstate") or ""},
        )

    def _takes_feedback_files(self) -> bool:
        wanted = {"subtype": "assignfeedback", "plugin": "file", "name": "enabled", "value": "1"}
        return any(wanted.items() <= setting.items() for setting in self._settings["configs"])

    def _upload_beside_others(self, feedback: FeedbackFile, held: Json) -> int:
        """Fill a draft area with the teachers' files and ours, which takes the place of our last."""
        area = self._upload(feedback, "/", 0)
        for file in _list_files(held):
            if PUSHED_NAME.fullmatch(name := file["filename"]):
                continue
            content = self.download(file["fileurl"], file["filesize"])
            if not (name.endswith("-feedback.html") and EXPORTED_PAGE.match(content)):
                self._upload(FeedbackFile(name, content), file["filepath"], area)
        return area

    def _upload(self, file: FeedbackFile, folder: str, area: int) -> int:
        url, form = f"{self._site}/webservice/upload.php", {"filepath": folder, "itemid": area}
        reply = self._connection.request("POST", url, form, file, token_in="token")
        (stored,) = _check_answer(reply.read_json(), self._connection)
        if "error" in stored:
            raise RequestRefused(
                f"Moodle refused a file: {self._connection.quote(stored['error'])}."
            )
        return int(stored["itemid"])

    def _list(self, function: str, field: str) -> list[Json]:
        answer = self._call(function, **{"assignmentids[0]": self._id})
        if any(warning["warningcode"] == "1" for warning in answer["warnings"]):
            raise RequestRefused(NO_RIGHT)
        return [row for assignment in answer["assignments"] for row in assignment[field]]

    def _call(self, function: str, **arguments: object) -> Any:
        form = {
            "wsfunction": function,
            "moodlewsrestformat": "json",
            # So a teacher's comment comes as it is stored, and can be sent back unchanged.
            "moodlewssettingraw": 1,
            "moodlewssettingfileurl": 0,
            **arguments,
        }
        url = f"{self._site}/webservice/rest/server.php"
        reply = self._connection.request("POST", url, form, token_in="wstoken")
        if reply.status == 403:
            raise UserError(NO_SERVICE)
        return _check_answer(reply.read_json(), self._connection)


def _read_time(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _find_plugin(record: Json, kind: str) -> Json:
    return next((plugin for plugin in record.get("plugins", ()) if plugin["type"] == kind), {})


def _list_files(record: Json) -> Iterator[Json]:
    for area in _find_plugin(record, "file").get("fileareas", ()):
        yield from area.get("files", ())


def _list_handed_in(owner: Identity, submission: Json) -> Iterator[RemoteFile]:
    for file in _list_files(submission):
        name, time = file["filepath"].lstrip("/") + file["filename"], submission["timemodified"]
        label = Label((owner,), name, time=_read_time(time))
        yield RemoteFile(label, f"{submission['id']}-{time}", file["fileurl"], file["filesize"])
