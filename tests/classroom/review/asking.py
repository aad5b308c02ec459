"""Ask the server as the marking page does."""

import re


def look(client, move="unmarked", path="/mark/sums/why", tab="one", **more):
    queue = re.search(r'id="queue" data-id="(\w+)"', client.get(path).text)[1]
    return client.post(f"/queues/{queue}", json={"tab": tab, "move": move, **more}).json


def groups(client, path="/mark/sums/why"):
    """Every group of the queue, in order."""
    found = [look(client, 0, path)["answer"]]
    while (after := look(client, "next", path, id=found[-1]["id"])["answer"]) != found[0]:
        found.append(after)
    return found


def marking(answer, score, comment="", met=None):
    quoted = {key: answer[key] for key in ("student", "assignment", "question", "basis", "seen")}
    return {**quoted, "score": score, "comment": comment, "met": met, "together": "size" in answer}


def save(client, *arguments, **options):
    return client.post("/marks", json=marking(*arguments, **options))
