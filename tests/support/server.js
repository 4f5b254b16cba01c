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
  // Closing an idle connection would race with the edge's next use of it.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  async function close() {
    const closed = new Promise((resolve) => server.close(resolve));
    server.closeAllConnections();
    await closed;
  }
  return { url, close };
}

const PORTS_PER_BLOCK = 11;

/** A server that listens on `port`, or nothing if the port is in use. */
async function occupy(port) {
  const server = createServer();
  try {
    await once(server.listen(port, "127.0.0.1"), "listening");
    return server;
  } catch (error) {
    if (error.code !== "EADDRINUSE") throw error;
  }
}

/**
 * The first of ten loopback ports that are this process's own, even while their servers are stopped.
 * They are below those that the system hands out by itself, and the process listens on the eleventh
 * for as long as it lives, which keeps other test files away.
 */
export async function freePort() {
  const first = 20_000 + randomInt(1000) * PORTS_PER_BLOCK;
  const last = first + PORTS_PER_BLOCK - 1;
  const claim = await occupy(last);
  if (!claim) return freePort();
  claim.unref();
  for (let port = first; port < last; port++) {
    const probe = await occupy(port);
    if (!probe) return freePort();
    await once(probe.close(), "close");
  }
  return first;
}
