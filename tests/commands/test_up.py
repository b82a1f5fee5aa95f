import os
import signal
import socket
import subprocess
import sys
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from jobs.embedded import processes
from tests.stack import Stack, free_port

KINDS = ["web", "worker", "postgres", "valkey"]


@pytest.fixture(scope="module")
def stack():
    with Stack(CHATMAESTRO_WORKERS=1) as started:
        yield started


@pytest.fixture
def idle():
    unstarted = Stack(CHATMAESTRO_WORKERS=1)
    yield unstarted
    unstarted.remove()


def opens(url):
    try:
        with build_opener(ProxyHandler({})).open(url, timeout=10) as response:
            return response.status == 200
    except OSError:
        return False


def sentence(command):
    assert (command.returncode, command.stdout) == (1, "")
    [line] = command.stderr.splitlines()
    return line


def test_prints_the_address_and_a_link_that_reaches_no_log(stack):
    assert f"running at {stack.url}" in stack.output
    assert stack.first_link.startswith(stack.url)
    assert opens(stack.first_link)
    assert stack.output.count(stack.first_link.removeprefix(stack.url)) == 1


def test_a_second_up_on_the_same_home_is_refused_and_harms_nothing(stack):
    before = [stack.pids(kind) for kind in KINDS]
    assert f"already running on {stack.home}" in sentence(stack.run("up"))
    assert [stack.pids(kind) for kind in KINDS] == before


def test_a_command_uses_the_running_servers_and_leaves_them_running(stack):
    before = stack.pids("postgres")
    created = stack.run("token", "create", "--role", "reviewer", "--name", "beside up")
    assert (created.returncode, len(created.stdout.split())) == (0, 1), created.stderr
    assert stack.pids("postgres") == before


@pytest.mark.parametrize("kind", KINDS)
def test_what_dies_is_started_again(stack, kind):
    [pid] = stack.pids(kind)
    os.kill(pid, signal.SIGKILL)
    assert processes.wait_until(lambda: stack.pids(kind) not in ([], [pid]), 60), stack.output
    assert processes.wait_until(lambda: opens(f"{stack.url}/healthz"), 60), stack.output


def test_starts_again_after_being_killed_alone(stack):
    left = [psutil.Process(pid) for pid in stack.pids("web") + stack.pids("worker")]
    stack.stop(signal.SIGKILL)
    stack.start()
    assert not any(map(processes.is_alive, left))
    assert opens(f"{stack.url}/healthz")


def test_starts_again_after_being_killed_with_everything(stack):
    stack.stop(signal.SIGKILL)
    processes.end(stack.everything())
    assert opens(f"{stack.start().url}/healthz")


def test_an_interrupt_stops_everything_and_the_next_start_needs_no_network(stack):
    created = stack.run(
        "user", "create", "a@example.org", "--role", "admin", "--password-stdin", input="four long words"
    )
    assert created.returncode == 0, created.stderr
    descendants = psutil.Process(stack.process.pid).children(recursive=True)
    assert stack.stop(signal.SIGINT) == 0
    assert not any(map(processes.is_alive, descendants))
    assert stack.everything() == []

    proxy = f"http://127.0.0.1:{free_port()}"
    stack.variables |= {"HTTPS_PROXY": proxy, "https_proxy": proxy, "NO_PROXY": "", "no_proxy": ""}
    assert stack.start().first_link is None


def test_a_stop_during_the_start_leaves_nothing(idle):
    idle.process = idle.popen("up", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    assert processes.wait_until(lambda: idle.pids("postgres"), 120)
    assert idle.stop() == 0
    assert idle.everything() == []


def test_a_port_in_use_is_one_sentence(idle):
    with socket.create_server(("127.0.0.1", int(idle.variables["PORT"]))):
        assert f"Port {idle.variables['PORT']} is in use" in sentence(idle.run("up"))


@pytest.mark.parametrize("variable", ["PORT", "CHATMAESTRO_WORKERS", "CHATMAESTRO_FETCH_NETWORKS"])
def test_a_bad_setting_is_named(idle, variable):
    idle.variables[variable] = "many"
    assert sentence(idle.run("up")).startswith(f"Error: {variable} is not valid")


def test_an_unreachable_database_is_one_sentence_without_its_password(idle):
    idle.variables["DATABASE_URL"] = f"postgresql://app:hunter2@127.0.0.1:{free_port()}/app"
    line = sentence(idle.run("up"))
    assert "DATABASE_URL" in line
    assert "hunter2" not in line
    assert idle.everything() == []


def test_commands_at_once_start_the_services_for_their_own_duration(idle):
    arguments = ["token", "create", "--role", "admin", "--name"]
    commands = [idle.popen(*arguments, name, stdout=subprocess.PIPE) for name in ("one", "two")]
    assert [len(command.communicate()[0].split()) for command in commands] == [1, 1]
    assert [command.returncode for command in commands] == [0, 0]
    assert idle.everything() == []


WAIT_FOR_A_WORKER = """
import psutil
from jobs.commands._context import installation, workers
from jobs.embedded.processes import wait_until
with installation(), workers():
    print(wait_until(lambda: any(child.cmdline()[-1:] == ["worker"] for child in psutil.Process().children()), 2))
"""


def test_a_waiting_command_runs_workers_only_when_up_does_not(stack, idle):
    command = [sys.executable, "-c", WAIT_FOR_A_WORKER]
    assert subprocess.check_output(command, env=stack.variables, text=True) == "False\n"
    assert subprocess.check_output(command, env=idle.variables, text=True) == "True\n"
    assert idle.everything() == []


def test_help_lists_the_commands_and_not_their_helpers(idle):
    listed = [line.split()[0] for line in idle.run("--help").stdout.partition("Commands:\n")[2].splitlines()]
    assert {"up", "migrate", "worker"} <= set(listed)
    assert "context" not in listed
