"""burst.py PORT COUNT AT_ONCE: posts alerts to /hook/prom on loopback, a connection each.

Prints the id of each one that is acknowledged, and exits 1 if any was not.
"""

import asyncio
import json
import sys

PATIENCE_SECONDS = 100


async def post(port: int, number: int) -> str:
    body = json.dumps({"title": f"alert {number}"})
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    try:
        writer.write(
            "POST /hook/prom HTTP/1.1\r\nHost: door\r\nAuthorization: Bearer sesame\r\n"
            f"Connection: close\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        reply = (await reader.read()).decode()
    finally:
        writer.close()
    if not reply.startswith("HTTP/1.1 200 "):
        raise ConnectionError(repr(reply))
    return json.loads(reply.partition("\r\n\r\n")[2])["id"]


async def send_each(port: int, numbers: range) -> bool:
    for number in numbers:
        try:
            print(await asyncio.wait_for(post(port, number), PATIENCE_SECONDS), flush=True)
        except (OSError, asyncio.TimeoutError) as error:
            print(f"alert {number}: {error!r}", file=sys.stderr)
            return False
    return True


async def burst(port: int, count: int, at_once: int) -> bool:
    senders = [send_each(port, range(first, count, at_once)) for first in range(at_once)]
    return all(await asyncio.gather(*senders))


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(burst(*map(int, sys.argv[1:]))) else 1)
