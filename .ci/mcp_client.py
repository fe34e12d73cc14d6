"""Drives whole interviews through the official Python MCP client.

Each of the two protocol eras is tried with forms and without.

Usage: python .ci/mcp_client.py target/debug/spec
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters, types
from mcp.client.session import ClientRequestContext

Json = dict[str, Any]

SHOP = Path(__file__).resolve().parent.parent / "fixtures" / "shop"
STAGES = ["goal", "research", "requirements", "design", "tasks"]
VIEW = "shop/accounts/views.py"
# With the list, more than the client's ten rounds for one call.
TOPICS = [f"Rule {letter}" for letter in "ABCDEFGHIJK"]


def question(topic: str) -> Json:
    return {
        "topic": topic,
        "text": f"Does {topic} apply?",
        "reason": "The form is checked in one place.",
        "evidence": [{"path": VIEW, "quote": "form.is_valid()"}],
        "options": [
            {"label": "It applies", "requirement": f"The system shall apply {topic}."},
            {"label": "It does not"},
        ],
    }


PLAN: Json = {
    "files": [{"path": VIEW, "why": "gets the limit"}],
    "questions": [
        *map(question, TOPICS),
        {
            "topic": "Where it holds",
            "text": "Which views are limited?",
            "items": [{"label": "Login"}, {"label": "Logout"}],
        },
    ],
    "approaches": [
        {"name": "In the view", "tasks": [{"text": "Count attempts", "files": [VIEW]}]},
        {"name": "In the form"},
    ],
}


async def fill_form(
    context: ClientRequestContext, params: types.ElicitRequestParams
) -> types.ElicitResult:
    """A user who ticks the first item of a list, and otherwise takes the first option."""
    assert isinstance(params, types.ElicitRequestFormParams)
    if "items" in params.requested_schema["properties"]:
        return types.ElicitResult(action="accept", content={"items": ["1"]})
    return types.ElicitResult(action="accept", content={"choice": "A"})


async def call(client: Client, tool: str, **arguments: Any) -> Json:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert isinstance(result.structured_content, dict)
    return result.structured_content


async def interview(client: Client, has_forms: bool) -> None:
    for stage in STAGES:
        first: Json = {"goal": "Limit sign-in attempts", "plan": PLAN}
        arguments = first if stage == "goal" else {"plan": {}}
        for _ in range(2 * len(TOPICS)):
            step = await call(client, "interview", name="limit", **arguments)
            if step["status"] != "waiting":
                break
            reply = {"reply": "A", "expect": step["prompt"]["token"]}
            arguments = {} if has_forms else reply
        assert (step["stage"], step["status"]) == (stage, "done"), step
        assert step["commit"]["status"] == "made", step


def prepare(binary: Path, home: Path) -> StdioServerParameters:
    """Makes a repository in `home`, and says how to serve it."""
    project = shutil.copytree(SHOP, home / "shop")
    (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    env = {"HOME": str(home), "PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    for command in ["init -qb main", "add .", "commit -qm Start", "switch -qc limit"]:
        subprocess.run(["git", *command.split()], cwd=project, env=env, check=True)
    return StdioServerParameters(
        command=str(binary), args=["mcp"], cwd=project, env=env
    )


async def drive(server: StdioServerParameters, mode: str, has_forms: bool) -> None:
    async with Client(
        server,
        mode=mode,
        elicitation_callback=fill_form if has_forms else None,
        read_timeout_seconds=120,
    ) as client:
        version = client.protocol_version
        assert (version >= "2026-07-28") == (mode == "auto"), version
        assert "Never answer for the user" in (client.instructions or "")
        assert len((await client.list_tools()).tools) == 9
        await interview(client, has_forms)
        assert (await call(client, "verify", base="main"))["items"]


def check_files(folder: Path, has_forms: bool) -> None:
    progress = (folder / ".progress.md").read_text()
    via, other = ("form", "agent") if has_forms else ("agent", "form")
    assert progress.count(f"via={via}") > len(TOPICS), progress
    assert f"via={other}" not in progress, progress
    requirements = (folder / "requirements.md").read_text()
    assert all(f"shall apply {topic}" in requirements for topic in TOPICS), requirements
    assert "Count attempts" in (folder / "tasks.md").read_text()


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    for mode in ["auto", "legacy"]:
        for has_forms in [True, False]:
            with tempfile.TemporaryDirectory() as home:
                asyncio.run(drive(prepare(binary, Path(home)), mode, has_forms))
                check_files(Path(home, "shop", "specs", "limit"), has_forms)
            print(f"ok: {mode=}, {has_forms=}")


if __name__ == "__main__":
    main()
