"""Signed-in people, who ask for pages as a browser does and cost the machine little."""

import re
import time
from http.client import HTTPConnection

import httpx2

PASSWORD = "correct horse battery"
COPIES = """
    INSERT INTO person (email, role, password_hash)
    SELECT number || email, role, password_hash FROM person, generate_series(1, %s) number WHERE email = %s
    RETURNING email
"""


class Visitor:
    def __init__(self, stack, email):
        with httpx2.Client(base_url=stack.url, trust_env=False, timeout=60) as browser:
            token = re.search(r'name="csrf_token" value="([^"]+)"', browser.get("/login").text)[1]
            answer = browser.post("/login", data={"email": email, "password": PASSWORD, "csrf_token": token})
            assert answer.status_code == 303, answer.text
            self.cookie = {"Cookie": "; ".join(map("=".join, browser.cookies.items()))}
        self.connection = HTTPConnection(stack.url.removeprefix("http://"), timeout=15)
        self.last_asked = 0

    def get(self, path, poll=False):
        # Nothing is asked twice, so that no dropped request is hidden. The server closes a connection after 20 s.
        if time.monotonic() - self.last_asked > 18:
            self.connection.close()
        self.last_asked = time.monotonic()
        self.connection.request("GET", path, headers=self.cookie | ({"HX-Request": "true"} if poll else {}))
        response = self.connection.getresponse()
        body = response.read()
        assert response.status == 200, (path, response.status)
        return body


def signed_in(client, role, number=1):
    email = f"{role}@example.org"
    created = client.stack.run("user", "create", email, "--role", role, "--password-stdin", input=PASSWORD)
    assert created.returncode == 0, created.stderr
    emails = [email, *(each for (each,) in client.sql(COPIES, number - 1, email))]
    return [Visitor(client.stack, each) for each in emails]
