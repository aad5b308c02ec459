"""Use the review through HTTP as a browser without script would: open pages, and send their forms."""

from bs4 import BeautifulSoup
from werkzeug.datastructures import MultiDict

from autograder.classroom.review.access import read_team
from autograder.classroom.review.app import make_app
from tests.classroom.driver import WritingAtOnce


class Visitor:
    """One browser, which has opened a link. The tables are written before each reply."""

    def __init__(self, app, token=None):
        self.app, self.client = app, app.test_client()
        self.client.get("/", query_string={"token": token or self.links[0].token})

    @classmethod
    def of(cls, folder, **options):
        return cls(make_app(folder, WritingAtOnce(folder), **options))

    @property
    def links(self):
        return read_team(self.app.config["FOLDER"]).links

    def invite(self, name, **fields):
        """A second browser, with a new marker's link."""
        self.open("team").form(kind="invite").submit(name=name, **fields)
        return Visitor(self.app, self.links[-1].token)

    def open(self, address, **query):
        asked = {"query_string": query} if query else {}
        return self.receive(self.client.get(rooted(address), **asked))

    def receive(self, response):
        return self.open(response.location) if response.status_code == 303 else Page(self, response)

    def student(self, label, assignment):
        return self.open("students", assignment=assignment, search=label).follow(label)


def rooted(address):
    return "/" + address.removeprefix(".").removeprefix("/").partition("#")[0]


class Page:
    def __init__(self, visitor, response):
        self.visitor, self.status, self.html = visitor, response.status_code, response.text
        self.soup = BeautifulSoup(self.html, "html.parser")
        self.address = response.request.full_path

    def text(self, selector="main"):
        return " ".join(" ".join(each.get_text() for each in self.soup.select(selector)).split())

    def follow(self, words, within="main"):
        links = self.soup.select(f"{within} a")
        found = [link for link in links if link.get_text().strip() == words]
        assert found, f"No link {words!r} in: {self.text()}"
        return self.visitor.open(found[0]["href"])

    def forms(self, **data):
        """The forms with these `data-` attributes."""
        wanted = {f"data-{name}": value for name, value in data.items()}
        return [Form(self.visitor, tag) for tag in self.soup.find_all("form", attrs=wanted)]

    def form(self, **data):
        found = self.forms(**data)
        assert found, f"No form {data} in: {self.text()}"
        return found[0]


class Form:
    def __init__(self, visitor, tag):
        self.visitor, self.tag = visitor, tag

    @property
    def items(self):
        """What to send as `met` for each item of the rubric."""
        return [box["value"] for box in self.tag.select("[name=met]")]

    def submit(self, **typed):
        """The page that comes next. A refusal is one too, with its reason in `#refusal`."""
        fields = MultiDict()
        for field in self.tag.select("input[name], textarea[name]"):
            if field.get("type") not in ("checkbox", "radio") or field.has_attr("checked"):
                fields.add(field["name"], field.get("value", field.get_text()))
        for name, value in typed.items():
            fields.setlist(name, value if isinstance(value, list) else [value])
        response = self.visitor.client.post(rooted(self.tag["action"]), data=fields)
        return self.visitor.receive(response)
