"""Starts `goalsort mcp` and asks it about a finished run: python examples/mcp_client.py runs/demo"""

import asyncio
import sys

from mcp import Client, StdioServerParameters


async def main(run: str) -> None:
    server = StdioServerParameters(command=sys.executable, args=["-m", "goalsort", "mcp"])
    async with Client(server) as client:
        shown = await client.call_tool("show", {"run": run})
        categories = shown.structured_content["overview"]["categories"]
        for category in categories:
            print(category["count"], category["name"])

        merge = {"run": run, "action": "merge", "categories": [one["id"] for one in categories[-2:]], "preview": True}
        job = (await client.call_tool("edit", merge)).structured_content
        while job["state"] == "running":
            job = (await client.call_tool("result", {"job": job["job"]})).structured_content
        print("Merging the last two would move", job["result"]["rows_moved"], "rows")


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
