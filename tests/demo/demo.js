// Starts the demo as `npm start` does, once the set-up is done.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { eventually } from "../support/eventually.js";
import { freePort } from "../support/server.js";

const ROOT = join(import.meta.dirname, "../..");

/** As if the command were typed in the folder `typedIn`. */
export function launch(flags, typedIn, env) {
  const child = spawn(process.execPath, ["scripts/start.ts", ...flags], {
    cwd: ROOT,
    env: { ...process.env, ...env, INIT_CWD: typedIn },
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
export async function startDemo(folder, port, flags = [], env = {}) {
  const edge = port ?? (await freePort());
  const run = launch(["--port", String(edge), "--state", "state", ...flags], folder, env);
  await eventually(() => run.output.includes("Open the demo") || "code" in run, {
    timeout: 900_000,
  });
  const file = join(folder, "state/demo.json");
  if ("code" in run || !existsSync(file)) throw new Error(`The demo did not start:\n${run.output}`);
  const announced = JSON.parse(readFileSync(file, "utf8"));
  const {
    agent,
    edge: secrets,
    hotel,
  } = JSON.parse(readFileSync(join(folder, "state/secrets.json"), "utf8"));
  const hotelIssuer = `http://127.0.0.1:${edge + 4}`;
  return {
    announced,
    port: edge,
    state: join(folder, "state"),
    stop: run.stop,
    page: run.output.match(/Open the demo: +(\S+)/)[1],
    discovery: run.output.match(/The store's edge +(\S+)/)[1],
    site: run.output.match(/The store's site +(\S+)/)[1],
    agent: run.output.match(/The agent +(\S+)/)[1],
    backend: `http://127.0.0.1:${edge + 3}/vxp/backend`,
    ownerSecret: agent.OWNER_SECRET,
    backendSecret: secrets.VXP_BACKEND_SECRETS,
    company: companyApi(announced.company_api, announced.company_key),
    hotelIssuer,
    hotel: companyApi(`${hotelIssuer}/company/v1`, hotel.VXP_API_KEYS),
  };
}

const companyApi = (base, key) => (path, body, headers) =>
  call(base + path, body, { ...headers, authorization: `Bearer ${key}` });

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

/** What a company tells its edge when a customer approves everything behind its own login. */
export const approvalOf = (customer_id) => ({
  customer_id,
  evidence: { method: "password" },
  approved: true,
  relationship: true,
});

/** Approves what the example agent last asked for, as cus_a. */
export async function approve(demo) {
  const { consent, id } = (await owner(demo)).links[0];
  await demo.company(`/consents/${consent.user_code}/decision`, approvalOf("cus_a"));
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

export const question = (id) => ({
  action: "alerta.confirmar_o_bloquear",
  target: { id, customer_id: "cus_a" },
  summary: `Is <b>${id}</b> yours?`,
});

/** An order or a booking, read from the company's own database. */
export function row(demo, company, table, id) {
  using database = new DatabaseSync(join(demo.state, `${company}.sqlite`), {
    readOnly: true,
    timeout: 10_000,
  });
  return database.prepare(`SELECT * FROM ${table} WHERE id = ?`).get(id);
}

export const order = (demo, id) => row(demo, "store", "orders", id);
export const orderStatus = (demo, id) => order(demo, id).status;
