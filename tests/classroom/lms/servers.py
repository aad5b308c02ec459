"""Small stand-ins for Moodle and Canvas on loopback, with made-up classes.

Moodle's follows replies recorded from version 4.5.6, and Canvas's follows its source. Each keeps
the traps of the real one: errors with status 200, grades that are ignored in silence, a comment
that must be sent again, pages, throttling, and a grade that goes to a whole group.
"""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count
from urllib.parse import urlencode

from werkzeug import Request, Response
from werkzeug.serving import WSGIRequestHandler, make_server

TOKEN = "made-up-token-0123456789"
DUE = datetime(2026, 3, 2, 17, tzinfo=UTC)


@dataclass
class Student:
    id: int
    name: str
    group: str = ""
    section: str = "Monday"
    # An override of the due time, and Moodle's extension.
    due: datetime | None = None
    extension: datetime | None = None
    excused: bool = False
    locked: bool = False
    draft: bool = False
    # Each with its time, its file's number and its notebook.
    attempts: list = field(default_factory=list)
    score: float | None = None
    comment: str = ""
    workflow: str = ""
    # Names and contents. Canvas only adds to them.
    feedback: list = field(default_factory=list)

    @property
    def email(self):
        return f"user{self.id}@example.invalid"

    @property
    def participant(self):
        return 100 - self.id


class Quiet(WSGIRequestHandler):
    def log(self, *_):
        pass


@contextmanager
def serve(answer):
    """Give the address at which this function from requests to responses is served."""
    application = Request.application(answer)
    server = make_server("127.0.0.1", 0, application, threaded=True, request_handler=Quiet)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        server.server_close()


def as_json(reply, status=200, headers=None):
    return Response(json.dumps(reply), status, headers, content_type="application/json")


class Lms:
    """One assignment, out of 100 points."""

    def __init__(self):
        self.students, self.files, self.uploads = {}, {}, {}
        self.numbers = count(500)
        self.due, self.settings = DUE, {}
        self.origin = self.store = ""
        self.may_grade = True
        self.downloads = self.writes = 0
        # What the file store, which is another host, was sent.
        self.seen_by_store = []
        # Called before each request. What it returns, if anything, is the response.
        self.interfere = lambda request: None
        # After this many writes the server saves one more, and then fails without saying so.
        self.writes_until_failure = None

    @contextmanager
    def running(self):
        with serve(self.answer) as self.origin, serve(self.answer_as_store) as self.store:
            yield self

    def enrol(self, name, notebook=None, at=None, **facts):
        student = Student(len(self.students) + 1, name, **facts)
        self.students[student.id] = student
        if notebook:
            self.hand_in(student, notebook, at)
        return student

    def hand_in(self, student, notebook, at=None):
        number = next(self.numbers)
        self.files[number] = json.dumps(notebook).encode()
        for member in self.team(student):
            member.attempts.append((at or DUE.replace(hour=9), number))

    def team(self, student):
        return [s for s in self.students.values() if s is student or s.group == student.group != ""]

    def scores(self):
        return {s.name: s.score for s in self.students.values() if s.score is not None}

    def answer(self, request):
        return self.interfere(request) or self.route(request)

    def answer_as_store(self, request):
        self.seen_by_store.append(f"{request.url} {request.headers} {request.form}")
        if request.method == "GET":
            self.downloads += 1
            return Response(self.files[int(request.path[1:])])
        number, file = next(self.numbers), request.files["file"]
        self.uploads[number] = (file.filename, file.read())
        return Response(status=302, headers={"Location": f"{self.origin}/api/v1/files/{number}"})

    def wrote(self, reply):
        self.writes += 1
        if self.writes_until_failure is not None and self.writes > self.writes_until_failure:
            return Response("Bad gateway", 502)
        return as_json(reply)


class Moodle(Lms):
    @property
    def address(self):
        return f"{self.origin}/moodle/mod/assign/view.php?id=7"

    def route(self, request):
        path, form = request.path.removeprefix("/moodle"), request.form
        if path == "/login/token.php":
            if (form["username"], form["password"]) == ("teacher", "made-up"):
                return as_json({"token": TOKEN})
            return as_json({"error": "Invalid login", "errorcode": "invalidlogin"})
        if not path.startswith("/webservice/"):
            return Response("<html>Not found</html>", 404)
        if TOKEN not in (form.get("wstoken"), form.get("token")):
            return self.error("invalidtoken")
        if path == "/webservice/upload.php":
            area, file = int(form["itemid"]) or next(self.numbers), request.files["file"]
            self.uploads.setdefault(area, []).append((file.filename, file.read()))
            return as_json([{"itemid": area, "filename": file.filename}])
        if path.startswith("/webservice/pluginfile.php/work/"):
            location = f"{self.store}/{path.rpartition('/')[2]}"
            return Response(status=307, headers={"Location": location})
        if path.startswith("/webservice/pluginfile.php/feedback/"):
            user, name = path.split("/")[-2:]
            return Response(dict(self.students[int(user)].feedback)[name])
        reply = getattr(self, form["wsfunction"])(form)
        return reply if isinstance(reply, Response) else as_json(reply)

    def error(self, code):
        return as_json({"exception": "moodle_exception", "errorcode": code, "message": code})

    def listed(self, name, rows):
        if not self.may_grade:
            return {"assignments": [], "warnings": [{"warningcode": "1"}]}
        return {"assignments": [{"assignmentid": 3, name: rows}], "warnings": []}

    def group_id(self, student):
        groups = sorted({s.group for s in self.students.values()} | {""})
        return groups.index(student.group)

    def plugin(self, files):
        described = [
            {"filename": name, "filepath": "/", "filesize": len(content)}
            | {"fileurl": f"{self.origin}/moodle/webservice/pluginfile.php/{path}"}
            for name, content, path in files
        ]
        return {"type": "file", "fileareas": [{"files": described}]}

    def core_course_get_course_module(self, form):
        if form["cmid"] != "7":
            return self.error("invalidrecordunknown")
        return {"cm": {"id": 7, "course": 2, "modname": "assign", "instance": 3}}

    def mod_assign_get_assignments(self, _):
        files = {"subtype": "assignfeedback", "plugin": "file", "name": "enabled", "value": "1"}
        settings = {"id": 3, "cmid": 7, "course": 2, "name": "Homework 1", "grade": 100}
        settings |= {"duedate": int(self.due.timestamp()), "configs": [files]}
        switches = ("teamsubmission", "blindmarking", "revealidentities", "markingworkflow")
        return {
            "courses": [{"assignments": [settings | dict.fromkeys(switches, 0) | self.settings]}]
        }

    def mod_assign_list_participants(self, _):
        if not self.may_grade:
            return self.error("nopermissions")
        hidden = self.settings.get("blindmarking") and not self.settings.get("revealidentities")
        rows = []
        for s in self.students.values():
            row = {"id": s.id, "fullname": s.name, "email": s.email, "recordid": -1}
            row["groups"] = [{"name": s.section}]
            if hidden:
                row = {"id": s.id, "fullname": f"Participant {s.participant}"}
                row["recordid"] = s.participant
            if s.group:
                row |= {"groupid": self.group_id(s), "groupname": s.group.replace("&", "&amp;")}
            rows.append(row)
        return rows

    def mod_assign_get_participant(self, form):
        return {"duedate": int((self.students[int(form["userid"])].due or self.due).timestamp())}

    def mod_assign_get_submissions(self, _):
        rows = {}
        for s in self.students.values():
            for time, number in s.attempts[-1:]:
                user, group = (0, self.group_id(s)) if s.group else (s.id, 0)
                rows[user, group] = {
                    "id": 1000 * group + user,
                    "userid": user,
                    "groupid": group,
                    "timemodified": int(time.timestamp()),
                    "status": "draft" if s.draft else "submitted",
                    "plugins": [self.plugin([("hw.ipynb", self.files[number], f"work/{number}")])],
                }
        return self.listed("submissions", list(rows.values()))

    def mod_assign_get_user_mappings(self, _):
        rows = [{"id": s.participant, "userid": s.id} for s in self.students.values()]
        return self.listed("mappings", rows)

    def mod_assign_get_user_flags(self, _):
        rows = [
            {"userid": s.id, "workflowstate": s.workflow}
            | {"extensionduedate": int(s.extension.timestamp()) if s.extension else 0}
            for s in self.students.values()
        ]
        return self.listed("userflags", rows)

    def mod_assign_get_grades(self, _):
        rows = [
            {"userid": s.id, "grade": f"{-1 if s.score is None else s.score:.5f}"}
            for s in self.students.values()
            # Moodle lists only those with a submission of their own, which a team's members may lack.
            if (s.score is not None or s.comment or s.feedback) and not s.group
        ]
        return self.listed("grades", rows)

    def gradereport_user_get_grade_items(self, _):
        rows = [
            {"userid": s.id, "gradeitems": [{"cmid": 7, "gradeisoverridden": s.locked}]}
            for s in self.students.values()
        ]
        return {"usergrades": rows}

    def mod_assign_get_submission_status(self, form):
        s = self.students[int(form["userid"])]
        if self.settings.get("markingworkflow") and s.workflow != "released":
            return {}
        text = s.comment if form.get("moodlewssettingraw") else f"<div>{s.comment}</div>"
        comments = {"type": "comments", "editorfields": [{"text": text, "format": 1}]}
        files = [(name, content, f"feedback/{s.id}/{name}") for name, content in s.feedback]
        grade = {"grade": f"{-1 if s.score is None else s.score:.5f}"}
        return {"feedback": {"grade": grade, "plugins": [comments, self.plugin(files)]}}

    def mod_assign_save_grade(self, form):
        s, grade = self.students[int(form["userid"])], float(form["grade"])
        comment = form.get("plugindata[assignfeedbackcomments_editor][text]")
        if comment is None and s.comment:
            return self.error("dmlwriteexception")
        s.comment, s.workflow = comment or "", form["workflowstate"]
        if area := form.get("plugindata[files_filemanager]"):
            s.feedback = self.uploads[int(area)]
        if not s.locked and grade <= 100:
            s.score = None if grade == -1 else grade
        return self.wrote(None)


class Canvas(Lms):
    PAGE = 3
    late_policy = False

    @property
    def address(self):
        return f"{self.origin}/courses/2/assignments/3"

    def route(self, request):
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return as_json({"errors": []}, 401, {"WWW-Authenticate": 'Bearer realm="canvas-lms"'})
        students = list(self.students.values())
        groups = sorted({s.group for s in students} - {""})
        match request.path.removeprefix("/api/v1/").split("/"):
            case ["courses", "2", "assignments", "3"]:
                settings = {"name": "Homework 1", "points_possible": 100, "grading_type": "points"}
                settings |= {"due_at": self.due.isoformat(), "group_category_id": groups and 4}
                return as_json(settings | self.settings)
            case _ if not self.may_grade:
                return as_json({"status": "unauthorized"}, 401)
            case ["courses", "2", "late_policy"] if self.late_policy:
                return as_json({"late_policy": {"late_submission_deduction_enabled": True}})
            case ["courses", "2", "sections"]:
                return self.page(request, [{"id": s.id, "name": s.section} for s in students])
            case ["courses", "2", "users"]:
                return self.page(request, list(map(self.user, students)))
            case ["group_categories", "4", "groups"]:
                return self.page(request, [{"id": i, "name": g} for i, g in enumerate(groups)])
            case ["groups", number, "users"]:
                members = [s for s in students if s.group == groups[int(number)]]
                return self.page(request, list(map(self.user, members)))
            case ["courses", "2", "assignments", "3", "submissions"]:
                return self.page(request, list(map(self.submission, students)))
            case ["courses", "2", "assignments", "3", "submissions", user]:
                student = self.students[int(user)]
                if request.method == "GET":
                    return as_json(self.submission(student))
                self.update(student, request.form)
                return self.wrote(self.submission(student))
            case [*_, "comments", "files"]:
                return as_json({"upload_url": self.store, "upload_params": {"key": "made-up"}})
            case ["files", number]:
                return as_json({"id": int(number)})
        return as_json({"errors": [{"message": "The specified resource does not exist."}]}, 404)

    def page(self, request, rows):
        start = int(request.args.get("start", 0))
        headers = {}
        if start + self.PAGE < len(rows):
            query = urlencode({"start": start + self.PAGE})
            headers["Link"] = f'<{request.base_url}?{query}>; rel="next"'
        return as_json(rows[start : start + self.PAGE], headers=headers)

    def user(self, s):
        names = {"sortable_name": s.name, "email": s.email, "login_id": f"user{s.id}"}
        return {"id": s.id, "enrollments": [{"course_section_id": s.id}], **names}

    def submission(self, s):
        history = [
            {
                "attempt": attempt,
                "submitted_at": time.isoformat(),
                "attachments": [self.file(number)],
            }
            for attempt, (time, number) in enumerate(s.attempts, 1)
        ]
        comments = [{"attachments": [{"display_name": name}]} for name, _ in s.feedback]
        return {
            "user_id": s.id,
            "anonymous_id": f"Abc{s.id:02}",
            "submitted_at": None,
            **(history[-1] if history else {}),
            "submission_history": history,
            "submission_comments": comments,
            "cached_due_date": (s.extension or s.due or self.due).isoformat(),
            "excused": s.excused,
            "entered_score": s.score,
            # As if Canvas's own late policy had taken a point.
            "score": s.score and s.score - 1,
        }

    def file(self, number):
        url, size = f"{self.store}/{number}", len(self.files[number])
        return {"id": number, "display_name": "hw.ipynb", "url": url, "size": size}

    def update(self, student, form):
        if "submission[posted_grade]" in form:
            student.excused = False
            alone = self.settings.get("grade_group_students_individually")
            for member in [student] if alone else self.team(student):
                if not member.excused:
                    member.score = float(form["submission[posted_grade]"])
        student.feedback += [self.uploads[int(n)] for n in form.getlist("comment[file_ids][]")]
