// Starts the demo as `npm start` does, once the set-up is done.

import { spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";

const ROOT = join(import.meta.dirname, "../..");

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "vxp demo ñ-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** As if the command were typed in the folder `typedIn`. */
export function launch(flags, typedIn) {
  const child = spawn(process.execPath, ["scripts/start.ts", ...flags], {
    cwd: ROOT,
    env: { ...process.env, INIT_CWD: typedIn },
  });
  const run = {
    output: "",
    ended: once(child, "close").then(([code]) => (run.code = code ?? "killed")),
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return run.ended;
    },
  };
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding("utf8").on("data", (text) => (run.output += text));
  }
  return run;
}

/** Keeps its state in `folder`/state. Without a `port`, it finds a free run of them. */
export async function startDemo(folder, port) {
  // Below the range that the system hands out by itself.
  const edge = port ?? randomInt(2000, 3000) * 10;
  const run = launch(["--port", String(edge), "--state", "state"], folder);
  await eventually(() => run.output.includes("Open the demo") || "code" in run, {
    timeout: 900_000,
  });
  if (!port && run.output.includes("is in use")) return startDemo(folder);
  const file = join(folder, "state/demo.json");
  if ("code" in run || !existsSync(file)) throw new Error(`The demo did not start:\n${run.output}`);
  const announced = JSON.parse(readFileSync(file, "utf8"));
  const { agent, edge: secrets } = JSON.parse(
    readFileSync(join(folder, "state/secrets.json"), "utf8"),
  );
  return {
    announced,
    port: edge,
    stop: run.stop,
    page: run.output.match(/Open the demo: +(\S+)/)[1],
    agent: run.output.match(/The agent +(\S+)/)[1],
    backend: `http://127.0.0.1:${edge + 3}/vxp/backend`,
    ownerSecret: agent.OWNER_SECRET,
    backendSecret: secrets.VXP_BACKEND_SECRETS,
    company: (path, body, headers) =>
      call(announced.company_api + path, body, {
        ...headers,
        authorization: `Bearer ${announced.company_key}`,
      }),
  };
}

/** A GET, or with a body a POST. Gives the JSON answer with its `status`. */
export async function call(url, body, headers) {
  const response = await fetch(url, {
    method: body ? "POST" : "GET",
    headers: { "content-type": "application/json", connection: "close", ...headers },
    body: body && JSON.stringify(body),
  });
  return { ...(await response.json().catch(() => ({}))), status: response.status };
}

export const owner = (demo, path = "", body) =>
  call(`${demo.agent}/owner/links${path}`, body, { authorization: `Bearer ${demo.ownerSecret}` });

/** Approves what the example agent last asked for, as cus_a behind the store's own login. */
export async function approve(demo) {
  const { consent, id } = (await owner(demo)).links[0];
  const decision = {
    customer_id: "cus_a",
    evidence: { method: "password" },
    approved: true,
    relationship: true,
  };
  await demo.company(`/consents/${consent.user_code}/decision`, decision);
  return eventually(async () =>
    (await owner(demo)).links.find((it) => it.id === id && it.relationship),
  );
}

export async function relate(demo) {
  await owner(demo, "", {
    company: `127.0.0.1:${demo.port}`,
    max_per_day: 5,
    duration_seconds: 3600,
  });
  return approve(demo);
}

export const question = (order) => ({
  action: "alerta.confirmar_o_bloquear",
  target: { id: order, customer_id: "cus_a" },
  summary: `Is <b>${order}</b> yours?`,
});

export async function orderStatus(demo, id) {
  const { orders } = await call(`${demo.page}/scene`);
  return orders.find((order) => order.id === id).status;
}
