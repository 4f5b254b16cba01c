import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

/**
 * Serves `handle(request) → Response` on a free loopback port and gives `{url, close}`.
 * A handler that gives `Response.error()` drops the connection; one that throws fails the test.
 */
export async function serve(handle) {
  const server = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => null);
    if (!body) return;
    const { method, headers } = incoming;
    const init = { method, headers, body: body.length > 0 ? body : null };
    const response = await handle(new Request(url + incoming.url, init));
    if (response.type === "error") return outgoing.destroy();
    outgoing.writeHead(response.status, [...response.headers].flat());
    for await (const chunk of response.body ?? []) outgoing.write(chunk);
    outgoing.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return { url, close };
}

/**
 * A loopback port that was free a moment ago. It is below those that the system hands out by itself,
 * so no other socket is given it before its server starts, or between two starts.
 */
export async function freePort() {
  const port = randomInt(20_000, 32_000);
  const probe = createServer();
  try {
    await once(probe.listen(port, "127.0.0.1"), "listening");
  } catch (error) {
    if (error.code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(probe.close(), "close");
  return port;
}
