"""Goes from `connect` to a receipt and a proof with the official client, signed in through OAuth.

Whatever the person or the company must do is asked of the test: a JSON line out, and any line back.
"""

import asyncio
import json
import sys

from mcp import Client
from mcp.client.oauth import BrowserAuth

url, company, mode = sys.argv[1:]


async def ask(step, value=None):
    print(json.dumps([step, value]), flush=True)
    await asyncio.to_thread(sys.stdin.readline)


async def main():
    auth = BrowserAuth("Python <assistant>", open_url=lambda page: ask("sign in", page))
    async with Client(url, auth=auth, mode=mode) as client:

        async def call(tool, **arguments):
            result = await client.call_tool(tool, arguments)
            assert not result.is_error, result
            return result.structured_content

        async def approved(tool, **arguments):
            held = await call(tool, **arguments)
            assert held["state"] == "needs_approval", held
            await ask("approve", held["approval_url"])
            return await call(tool, **arguments)

        link = await call("connect", company=company)
        await ask("consent, ask and propose", link["user_code"])
        proposal, question = (await call("inbox", link_id=link["link_id"]))["messages"]
        answer = await approved("answer", id=question["id"], option="return")
        await approved("accept", id=proposal["id"])
        review = await call("review", id=proposal["id"], include_proof=True)
        await ask("done", {"revision": client.protocol_version, "answer": answer, "review": review})


asyncio.run(main())
