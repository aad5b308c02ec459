#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image that grades every submission.
set -euo pipefail
umask 022
cd /autograder/source

apt-get update
DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends libseccomp2 python3-pip

# The base image's Python is too old, so uv fetches the version that made this zip. It goes in
# /opt, where the unprivileged user that runs student code can read it.
/usr/bin/python3 -m pip install --no-cache-dir --target /opt/smac/uv uv==0.14.0
export UV_PYTHON_INSTALL_DIR=/opt/smac/python UV_NO_CACHE=1
uv=/opt/smac/uv/bin/uv
python=/opt/smac/env/bin/python
$uv venv --python "$(cat python-version)" /opt/smac/env
$uv pip install --python $python --requirements requirements.txt
$uv pip install --python $python --no-deps --no-index ./smac_autograder-*.whl

chmod -R go+rX /opt/smac
chmod go-rwx /autograder /opt/smac/env/lib/python*/site-packages/{smac,autograder}
$python -I -m autograder.gradescope.run /autograder --rehearse
