"""Who may talk to the server, and what a browser may do with its answers."""

import re
import secrets

from flask import Flask, Response, abort, request

# Any port, so that an SSH tunnel works. Another name would be another site's.
OWN_HOST = re.compile(r"(?:127\.0\.0\.1|localhost)(?::\d+)?")
OWN_PAGES = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "frame-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Pages that hold students' work get no script, and an origin that can reach nothing.
SANDBOXED = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'self'"
)


def cookie_name(purpose: str) -> str:
    """Cookies ignore ports, and two reviews may be open at once."""
    return f"smac-{purpose}-{request.environ['SERVER_PORT']}"


def guard(app: Flask, token: str) -> None:
    def is_token(given: str | None) -> bool:
        return secrets.compare_digest((given or "").encode(), token.encode())

    @app.before_request
    def admit() -> None:
        host = request.headers.get("Host", "")
        if not OWN_HOST.fullmatch(host):
            abort(403, "This server answers only as 127.0.0.1 or localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server takes no requests from other sites.")
        if is_token(request.args.get("token")):
            return
        # Another port of this machine is the same site, so its pages do send the cookie.
        elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        if elsewhere or not is_token(request.cookies.get(cookie_name("token"))):
            abort(403, "Open the address that `smac review` printed, with its token.")

    @app.after_request
    def restrict(response: Response) -> Response:
        if response.status_code != 403 and is_token(request.args.get("token")):
            response.set_cookie(cookie_name("token"), token, httponly=True, samesite="Strict")
        response.headers.setdefault("Content-Security-Policy", OWN_PAGES)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["Cache-Control"] = "no-store"
        return response


def sandboxed(page: str) -> Response:
    headers = {"Content-Security-Policy": SANDBOXED}
    return Response(page.encode(errors="replace"), headers=headers, mimetype="text/html")
