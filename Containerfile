# Grades, confined, and serves the review. docs/container.md has the commands.
# The image holds the answers: keep it from students and from public registries.
ARG BASE=debian:bookworm-slim
FROM $BASE

# The libraries come first, so that a change to SMaC or to the added packages builds quickly.
COPY pyproject.toml uv.lock /private/source/
ENV UV_PROJECT_ENVIRONMENT=/opt/smac UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
RUN export DEBIAN_FRONTEND=noninteractive \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-pip tzdata \
    && pip install --no-cache-dir --break-system-packages uv==0.14.0 \
    && uv sync --project /private/source --frozen --no-dev --no-install-project --python /usr/bin/python3

# Python packages and Debian packages to add, with spaces between them.
ARG PACKAGES="" APT_PACKAGES=""
COPY . /private/source/
# No file may stay writable by all, or one student's code could leave something there for another's.
RUN if [ -n "$APT_PACKAGES" ]; then apt-get update \
        && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends $APT_PACKAGES; fi \
    && uv pip install --python /opt/smac /private/source $PACKAGES \
    && rm -r /private/source \
    && chmod go-rwx /private /opt/smac/lib/python*/site-packages/smac \
        /opt/smac/lib/python*/site-packages/autograder \
    && find / -xdev \( -type d -o -type f \) -perm -o+w -exec chmod o-w {} +

# The course's time zone is not known here, and must not be taken for UTC.
ENV TZ=""
ENTRYPOINT ["/opt/smac/bin/python", "-I", "-m", "autograder.sandbox.confinement.container"]
