"""Runs a script from `peers/` in the environment that `make bench` installs the peers into."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

PROGRAMS = Path(__file__).parents[2] / ".venv-peers" / "bin"
SCRIPTS = Path(__file__).with_name("peers")
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "ORT_DISABLE_TELEMETRY": "1", "LANGSMITH_TRACING": "false"}


@contextmanager
def started(script, *arguments):
    """Gives a function that sends the script a line of JSON, and returns its line in answer.

    The script stays up between questions, so that the two sides can take turns and its start-up is not counted.
    """
    command = [PROGRAMS / "python", "-P", SCRIPTS / script, *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=os.environ | QUIET, **pipes) as process:

        def ask(question):
            print(json.dumps(question), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            assert answer, f"{script} ended without an answer."
            return json.loads(answer)

        yield ask
