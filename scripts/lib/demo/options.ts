import { once } from "node:events";
import { createServer } from "node:net";
import { parseArgs } from "node:util";
import { fail, typedPath } from "../cli.ts";

export const HOST = "127.0.0.1";
const DEFAULT_PORT = 8787;
const DEFAULT_STATE = ".state";
/** The demo may take this many ports after the edge's. */
const FURTHER_PORTS = 9;
const MAX_PORT = 65_535 - FURTHER_PORTS;
const USAGE = `Usage: npm start -- [--port N] [--state DIR] [--issuer-path /PATH] [--own-login]

  --port N             The edge's port (${DEFAULT_PORT}). The rest use N+1 to N+${FURTHER_PORTS}.
  --state DIR          Where keys and data are kept (${DEFAULT_STATE} in the project).
  --issuer-path /PATH  A path for the store's issuer (none).
  --own-login          The store takes consent behind its own login, not on the hosted page.`;

function parseFlags() {
  try {
    return parseArgs({
      options: {
        port: { type: "string" },
        state: { type: "string" },
        "issuer-path": { type: "string", default: "" },
        "own-login": { type: "boolean" },
        help: { type: "boolean", short: "h" },
      },
    }).values;
  } catch (error) {
    return fail(`${(error as Error).message}\n\n${USAGE}`);
  }
}

/** An issuer's path has a slash before each segment and none at its end, however it was typed. */
function issuerPathOf(typed: string): string {
  const segments = typed.trim().split("/").filter(Boolean);
  if (!segments.every((segment) => /^[\w~-][\w.~-]*$/.test(segment))) {
    fail(`--issuer-path takes a path such as /vxp, not "${typed}".`);
  }
  return segments.map((segment) => `/${segment}`).join("");
}

export function readOptions() {
  const flags = parseFlags();
  const { port = String(DEFAULT_PORT), state, "own-login": ownLogin, help } = flags;
  if (help) {
    console.log(USAGE);
    process.exit(0);
  }
  const edge = Number(port);
  if (!/^\d+$/.test(port) || edge < 1 || edge > MAX_PORT) {
    fail(`--port takes a number from 1 to ${MAX_PORT}, not "${port}".`);
  }
  if (state === "") fail("--state takes the path of a folder.");
  return {
    ports: {
      edge,
      page: edge + 1,
      agent: edge + 2,
      store: edge + 3,
      "hotel's edge": edge + 4,
      hotel: edge + 5,
      "sample agent Juniper": edge + 6,
      "sample agent Sorrel": edge + 7,
    },
    state: state === undefined ? DEFAULT_STATE : typedPath(state),
    issuerPath: issuerPathOf(flags["issuer-path"]),
    ownLogin,
  };
}

export type Options = ReturnType<typeof readOptions>;
type Ports = Options["ports"];

export async function requireFree(ports: Ports): Promise<void> {
  for (const [name, port] of Object.entries(ports)) {
    const probe = createServer().listen(port, HOST);
    await once(probe, "listening").catch((error: NodeJS.ErrnoException) => {
      const problem =
        error.code === "EADDRINUSE" ? "is in use" : `cannot be opened (${error.code})`;
      fail(
        `Port ${port}, for the demo's ${name}, ${problem}. Choose another with: npm start -- --port N`,
      );
    });
    await once(probe.close(), "close");
  }
}
