"""Remembers, corrects and recalls a fact over HTTP, with the standard library alone.

    stilltrue serve &
    export STILLTRUE_TOKEN=$(stilltrue token create --project shop --actor agent --json | jq -r .token)
    python3 examples/client.py
"""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

URL = os.environ.get("STILLTRUE_URL", "http://127.0.0.1:7878")
TOKEN = os.environ["STILLTRUE_TOKEN"]


def call(verb, **fields):
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Type": "application/json"}
    request = Request(f"{URL}/v1/{verb}", json.dumps(fields).encode(), headers)
    try:
        with urlopen(request, timeout=60) as response:
            return json.load(response)
    except HTTPError as failure:
        error = json.load(failure)["error"]
        sys.exit(f"{error['code']}: {error['message']}")


said = {"key": "package-manager", "source": "chat", "origin": "user", "trigger": "user-affirmed"}
call("remember", fact="We install with npm", **said)
written = call("remember", fact="We install with pnpm", **said)
for memory in written["replaced"]:
    print("Superseded:", memory["fact"])

for memory in call("recall", query="how do we install?")["memories"]:
    print("Recalled:", memory["fact"])
