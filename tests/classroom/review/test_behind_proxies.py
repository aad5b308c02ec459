"""A team marks through a real nginx with TLS, and through a real Jupyter server, all on loopback."""

import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urljoin

import pytest
from playwright.sync_api import Error, expect

from tests.classroom.driver import Folder, blackboard
from tests.classroom.review.conftest import CY, loading, profile, reviewing
from tests.classroom.review.made_up import sheet_of
from tests.classroom.review.test_marking import marks
from tests.classroom.review.test_week import GRADEBOOK
from tests.classroom.small_course import zipped
from tests.support import eventually

pytestmark = pytest.mark.slow
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{
        listen 127.0.0.1:{port} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        location /stats/marking/ {{ {rules} }}
        location /other {{ default_type text/html; return 200 "<title>Another page</title>"; }}
    }}
}}
"""


@pytest.fixture
def ports():
    """Two ports that are held, so that nobody is given them, but on which a server may listen."""
    with socket.socket() as outer, socket.socket() as inner:
        for holder in (outer, inner):
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            holder.bind(("127.0.0.1", 0))
        yield outer.getsockname()[1], inner.getsockname()[1]


@contextmanager
def running(command, port, **options):
    def is_up():
        assert process.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            assert eventually(is_up)
            yield
        finally:
            process.terminate()


def click(page, role, name):
    with loading(page):
        page.get_by_role(role, name=name).first.click()


def work_as_a_team(owner, tess, link, folder):
    """The owner invites Tess, who marks until her link is withdrawn."""
    address = link.partition("?")[0]
    owner.goto(link)
    assert owner.url == address
    click(owner, "link", "Team")
    owner.get_by_label("Their name").fill("Tess")
    click(owner, "button", "Make a link")
    assert tess.goto(address).status == 403
    tess.goto(owner.get_by_label("The link of Tess", exact=True).input_value())
    click(owner, "link", "SMaC review")
    with loading(tess):
        tess.get_by_role("link", name="Mark", exact=True).click()
    for keys in ("q\n", "0.5cSay why.\n"):
        with loading(tess):
            tess.keyboard.type(keys)
    assert (marks(folder), sheet_of(folder, CY).scores[1].marker) == ([1.5, 1.5, 0.5], "Tess")
    expect(owner.locator("h1")).to_have_text("No answer is left to mark")
    click(owner, "link", "Students and scores")
    click(owner, "link", CY.key)
    expect(owner.frame_locator("iframe").locator("body")).to_contain_text("Say why.")
    assert owner.locator("#bar").evaluate("bar => getComputedStyle(bar).display") == "flex"
    click(owner, "link", "Team")
    click(owner, "button", "Withdraw the link of Tess")
    expect(tess.locator("#refusal")).to_contain_text("needs a link that is still valid")


@contextmanager
def behind_nginx(folder, home, ports, rules):
    """Give the owner's link, at https://localhost:PORT/stats/marking/."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(
        "No nginx."
    )
    outer, inner = ports
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out certificate.pem"
    subprocess.run(certify.split(), cwd=home, check=True, capture_output=True)
    (home / "nginx.conf").write_text(NGINX.format(port=outer, rules=rules.format(port=inner)))
    url = f"https://localhost:{outer}/stats/marking"
    with (
        running([nginx, "-p", home, "-c", "nginx.conf", "-e", "stderr"], outer),
        reviewing(folder, "--port", str(inner), "--url", url) as link,
    ):
        yield link


def test_a_week_from_an_empty_folder_through_nginx(browser, weeks, ports, tmp_path, monkeypatch):
    monkeypatch.chdir(weeks)
    term = Folder(weeks, tmp_path)
    term.out.mkdir()
    work = {blackboard(name, "03-09-00"): term.work(7, "The mean.") for name in ("ann", "bob")}

    def upload(page, label, name, data, button):
        page.get_by_label(label).set_input_files({"name": name, "mimeType": "", "buffer": data})
        page.get_by_role("button", name=button, exact=True).click()

    with (
        behind_nginx(term.out, tmp_path, ports, "proxy_pass http://127.0.0.1:{port}/;") as link,
        profile(browser, ignore_https_errors=True) as window,
    ):
        page = window.new_page()
        page.goto(link)
        click(page, "link", "The week")
        upload(page, "A download", "too large for nginx.zip", bytes(2**21), "Grade")
        expect(page.locator("#refusal")).to_contain_text("larger than the review or its proxy")
        upload(page, "A download", "gradebook_hw1.zip", zipped(work), "Grade")
        expect(page.locator("#job")).to_contain_text("Finished")
        expect(page.get_by_label("Due at")).to_be_visible()
        click(page, "link", "See what needs marking")
        with loading(page):
            page.get_by_role("link", name="Mark", exact=True).click()
        with loading(page):
            page.keyboard.type("q\n")
        click(page, "link", "The week")
        upload(page, "The LMS's gradebook", "grades.csv", GRADEBOOK, "Plan an export")
        page.get_by_role("button", name="Export now").click()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download upload.csv").click()
        assert '"ann","8.00"' in download.value.path().read_text()


def test_a_team_behind_nginx_that_passes_its_path_on(browser, folder, ports, tmp_path_factory):
    rules = "proxy_pass http://127.0.0.1:{port}; proxy_set_header Host $http_host;"
    with (
        behind_nginx(folder, tmp_path_factory.mktemp("nginx"), ports, rules) as link,
        profile(browser, ignore_https_errors=True) as first,
        profile(browser, ignore_https_errors=True) as second,
    ):
        work_as_a_team(first.new_page(), second.new_page(), link, folder)
        ((path, secure),) = [(cookie["path"], cookie["secure"]) for cookie in first.cookies()]
        assert (path, secure) == ("/stats/marking", True)

        # Another page of the same host, as a student's may be on a hub, gets nothing by the cookie.
        other = first.new_page()
        other.goto(urljoin(link, "/other"))
        assert other.evaluate("fetch('/stats/marking/team').then(reply => reply.status)") == 403
        with first.expect_page() as opened:
            other.evaluate("void (window.review = open('/stats/marking/team'))")
        expect(opened.value.locator("h1")).to_have_text("The team")
        with pytest.raises(Error, match="SecurityError"):
            other.evaluate("review.document.title")


def test_behind_jupyter_server_proxy(browser, folder, ports, tmp_path_factory):
    home, (outer, inner) = tmp_path_factory.mktemp("jupyter"), ports
    base = f"http://127.0.0.1:{outer}/user/olu/"
    jupyter = [
        sys.executable,
        "-m",
        "jupyter_server",
        "--allow-root",
        "--no-browser",
        "--ip=127.0.0.1",
    ]
    jupyter += [
        f"--port={outer}",
        "--ServerApp.base_url=/user/olu/",
        "--IdentityProvider.token=made-up",
    ]
    private = {f"JUPYTER_{kind}_DIR": str(home) for kind in ("CONFIG", "DATA", "RUNTIME")}
    with (
        running(jupyter, outer, cwd=home, env=os.environ | private),
        reviewing(folder, "--port", str(inner), "--url", f"{base}proxy/{inner}/") as link,
        profile(browser) as first,
        profile(browser) as second,
    ):
        pages = [context.new_page() for context in (first, second)]
        for page in pages:
            page.goto(f"{base}?token=made-up")
        work_as_a_team(*pages, link, folder)
