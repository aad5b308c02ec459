"""One assignment on Moodle, through the web services of its mobile app."""

import html
import re
from collections.abc import Collection, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urlsplit

from autograder.classroom.lms.facts import Enrolment, Identity, Label, Status
from autograder.classroom.lms.moodle import MEMBER, identify_owner
from autograder.classroom.lms.web import (
    FEEDBACK_NAME,
    Connection,
    FeedbackFile,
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
# How a page from the zip of `smac export` starts.
EXPORTED_PAGE = re.compile(rb"<!doctype html><!-- [0-9a-f]+ -->\n")
# Moodle's own number for "no grade", and for "the latest attempt".
NO_GRADE = LATEST_ATTEMPT = -1
Json = dict[str, Any]


def sign_in(address: str, username: str, password: str) -> str:
    """Ask Moodle for a user's token, as its mobile app does."""
    form = {"username": username, "password": password, "service": "moodle_mobile_app"}
    connection = Connection(find_origin(address), "")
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


class MoodleAssignment:
    lms = "moodle"
    column = "grade"
    takes_bonus = False
    spreads_group_grades = False
    deducts_for_lateness: bool | None = None

    def __init__(self, address: str, token: str) -> None:
        ids = ADDRESS.search(address)
        assert ids, "the caller chose this class by the address"
        self._site = _find_site(address)
        self.address = f"{self._site}/mod/assign/view.php?id={ids['module']}"
        self._services = Connection(find_origin(address), token, token_field="wstoken")
        self._files = Connection(find_origin(address), token, token_field="token")
        module = self._call("core_course_get_course_module", cmid=ids["module"])["cm"]
        self._id = module["instance"]
        self._settings = self._read_settings(module)
        self.title = html.unescape(self._settings["name"])
        revealed = self._settings["revealidentities"]
        self.is_anonymous = bool(self._settings["blindmarking"] and not revealed)
        self.shows_receipts = not self._settings["markingworkflow"]
        self.why_no_download_ids = ""
        self.points = float(self._settings["grade"])
        self.closed = ""
        if self.points <= 0:
            self.closed = "it is not graded in points"
        elif any(area.get("method") for area in module.get("advancedgrading", ())):
            self.closed = "it is graded by a rubric or marking guide of Moodle's"
        self._submissions: dict[str, Json] = {}
        self._locked_users: set[str] | None = None
        # What `read_grades` last saw of each student, which `post` must send again.
        self._scores: dict[str, float] = {}
        self._feedback: dict[str, Json] = {}
        # Members of teams who never opened the assignment. Moodle's list of grades leaves them out.
        self._unlisted: set[str] = set()

    def list_students(self) -> dict[str, Enrolment]:
        participants = self._list_participants()
        if self.is_anonymous:
            # Moodle gives out participants' numbers only as it first lists them.
            participants = self._list_participants()
        work = {
            (submission["userid"], submission["groupid"]): submission
            for submission in self._list("mod_assign_get_submissions", "submissions")
        }
        numbers = self._read_participant_numbers()
        flags = self._read_flags()
        due_times = map_requests(lambda user: self._read_due(user["id"], flags), participants)
        students = {}
        for user, due in zip(participants, due_times, strict=True):
            # A team's work stands under no user, and that of those in no team under no group.
            in_team = self._settings["teamsubmission"]
            submission = work.get((0, user.get("groupid", 0)) if in_team else (user["id"], 0), {})
            self._submissions[str(user["id"])] = submission
            if submission and (user["id"], 0) not in work:
                self._unlisted.add(str(user["id"]))
            state = submission.get("status")
            status = Status(
                time=_read_time(submission["timemodified"]) if state == "submitted" else None,
                due=due,
                draft=state in ("draft", "reopened"),
            )
            group = html.unescape(user.get("groupname", "Default group")) if in_team else ""
            identity = self._identify(user, numbers.get(user["id"]))
            students[str(user["id"])] = Enrolment(identity, group, status)
        return students

    def list_files(self, students: Mapping[str, Enrolment]) -> list[RemoteFile]:
        files = []
        # Each member of a team has the same submission, which is taken once.
        owners = {row["id"]: user for user, row in self._submissions.items() if row}
        for number, user in owners.items():
            submission, owner = self._submissions[user], students[user].student
            if team := students[user].group:
                # As a download names it, so that the two are one team.
                owner = identify_owner(team, str(submission["groupid"] or ""))
            time = submission["timemodified"]
            for file in _list_files(_find_plugin(submission, "file")):
                name = file["filepath"].lstrip("/") + file["filename"]
                label = Label((owner,), name, time=_read_time(time))
                hand_in = f"{number}/{time}"
                files.append(RemoteFile(label, hand_in, file["fileurl"], file["filesize"]))
        return files

    def download(self, file: RemoteFile) -> bytes:
        return self._download(file.url, file.size)

    def read_grades(self, users: Collection[str]) -> dict[str, LmsGrade]:
        grades = self._list("mod_assign_get_grades", "grades")
        self._scores |= {str(row["userid"]): float(row["grade"] or NO_GRADE) for row in grades}
        if self._locked_users is None:
            self._locked_users = self._read_locked_users()
        return dict(zip(users, map_requests(self._read_grade, users), strict=True))

    def post(self, user: str, score: float | None, feedback: FeedbackFile | None) -> None:
        """Moodle saves a whole grading form, so all that should stay is sent again as it is."""
        held = self._feedback[user]
        form: dict[str, object] = {}
        # Where a comment is hidden from us none is sent, and Moodle refuses if there is one.
        for field in _find_plugin(held, "comments").get("editorfields", ()):
            form["plugindata[assignfeedbackcomments_editor][text]"] = field["text"]
            form["plugindata[assignfeedbackcomments_editor][format]"] = field["format"]
        if feedback:
            form["plugindata[files_filemanager]"] = self._upload_beside_others(feedback, held)
        self._call(
            "mod_assign_save_grade",
            assignmentid=self._id,
            userid=user,
            grade=self._scores.get(user, NO_GRADE) if score is None else score,
            attemptnumber=LATEST_ATTEMPT,
            addattempt=0,
            workflowstate=self._read_workflow_state(user),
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
        prefix = MEMBER if self._settings["teamsubmission"] else ""
        if self.is_anonymous:
            number = user["recordid"]
            return Identity(f"Participant_{number}", name, "moodle", f"{prefix}{number}")
        aliases = [user.get(field) for field in ("email", "username", "idnumber")]
        groups = sorted(html.unescape(group["name"]) for group in user.get("groups", ()))
        return Identity(
            f"{name}_{number}" if number else f"{name}_u{user['id']}",
            name,
            "moodle",
            f"{prefix}{number}" if number else "",
            aliases=(f"moodle-user:{user['id']}", *filter(None, aliases)),
            section=", ".join(groups),
        )

    def _read_participant_numbers(self) -> dict[int, int]:
        """Give the numbers by which this assignment's downloads know users, if it has had any."""
        try:
            mappings = self._list("mod_assign_get_user_mappings", "mappings")
        except RequestRefused:
            self.why_no_download_ids = "that takes the rights of a teacher who can edit the course"
            return {}
        return {mapping["userid"]: mapping["id"] for mapping in mappings}

    def _read_flags(self) -> dict[int, Json]:
        rows = self._list("mod_assign_get_user_flags", "userflags")
        return {row["userid"]: row for row in rows}

    def _read_workflow_state(self, user: str) -> str:
        if not self._settings["markingworkflow"]:
            return ""
        return self._read_flags().get(int(user), {}).get("workflowstate") or ""

    def _read_due(self, user: int, flags: Mapping[int, Json]) -> datetime | None:
        if extension := flags.get(user, {}).get("extensionduedate"):
            return _read_time(extension)
        participant = self._call("mod_assign_get_participant", assignid=self._id, userid=user)
        return _read_time(participant["duedate"])

    def _read_locked_users(self) -> set[str]:
        """Give those whose grade is overridden or locked in the gradebook, where Moodle ignores ours."""
        report = self._call("gradereport_user_get_grade_items", courseid=self._settings["course"])
        return {
            str(row["userid"])
            for row in report["usergrades"]
            for item in row["gradeitems"]
            if item.get("cmid") == self._settings["cmid"]
            and (item.get("gradeisoverridden") or item.get("gradeislocked"))
        }

    def _read_grade(self, user: str) -> LmsGrade:
        held: Json = {}
        # Feedback belongs to a row of grades, so a student without one has none.
        if user in self._scores or user in self._unlisted:
            status = self._call("mod_assign_get_submission_status", assignid=self._id, userid=user)
            held = status.get("feedback", {})
        if "grade" in held:
            self._scores[user] = float(held["grade"]["grade"] or NO_GRADE)
        self._feedback[user] = held
        hides_grades = self._settings["markingworkflow"] or self.is_anonymous
        may_have_hidden_grade = bool(hides_grades) and user in self._unlisted and not held
        feedback_closed = ""
        if not self._takes_feedback_files():
            feedback_closed = "the assignment's feedback type `Feedback files` is off"
        elif user in self._scores and not held and self._settings["markingworkflow"]:
            feedback_closed = "Moodle hides their present feedback until the grade is released"
        score = self._scores.get(user, NO_GRADE)
        return LmsGrade(
            score=None if score < 0 else score,
            closed=may_have_hidden_grade or user in (self._locked_users or ()),
            feedback_names=frozenset(
                file["filename"] for file in _list_files(_find_plugin(held, "file"))
            ),
            feedback_closed=feedback_closed,
        )

    def _takes_feedback_files(self) -> bool:
        wanted = {"subtype": "assignfeedback", "plugin": "file", "name": "enabled", "value": "1"}
        return any(wanted.items() <= setting.items() for setting in self._settings["configs"])

    def _upload_beside_others(self, feedback: FeedbackFile, held: Json) -> int:
        """Fill a draft area with the teachers' files and ours, which takes the place of our last."""
        area = self._upload(feedback, "/", 0)
        for file in _list_files(_find_plugin(held, "file")):
            if FEEDBACK_NAME.fullmatch(name := file["filename"]):
                continue
            content = self._download(file["fileurl"], file["filesize"])
            if not (name.endswith("-feedback.html") and EXPORTED_PAGE.match(content)):
                self._upload(FeedbackFile(name, content, ""), file["filepath"], area)
        return area

    def _upload(self, file: FeedbackFile, folder: str, area: int) -> int:
        form = {"filepath": folder, "itemid": area}
        reply = self._files.request("POST", f"{self._site}/webservice/upload.php", form, file)
        (stored,) = _check_answer(reply.read_json(), self._files)
        if "error" in stored:
            raise RequestRefused(f"Moodle refused a file: {self._files.quote(stored['error'])}.")
        return int(stored["itemid"])

    def _download(self, url: str, size: int) -> bytes:
        # Raw replies name the browser's route to a file, which takes no token.
        url = re.sub(r"(/webservice)?/pluginfile\.php", "/webservice/pluginfile.php", url, count=1)
        reply = self._files.request("POST", url)
        # An error comes with status 200 too, so only the size tells it from a file.
        if reply.status != 200 or len(reply.content) != size:
            raise RequestRefused("Moodle did not send a file that it lists. Try again.")
        return reply.content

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
        reply = self._services.request("POST", f"{self._site}/webservice/rest/server.php", form)
        if reply.status == 403:
            raise UserError(NO_SERVICE)
        return _check_answer(reply.read_json(), self._services)


def _read_time(seconds: int) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def _find_plugin(record: Json, kind: str) -> Json:
    return next((plugin for plugin in record.get("plugins", ()) if plugin["type"] == kind), {})


def _list_files(plugin: Json) -> Iterator[Json]:
    for area in plugin.get("fileareas", ()):
        yield from area.get("files", ())
