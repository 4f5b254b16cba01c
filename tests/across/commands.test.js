import assert from "node:assert/strict";
import { test } from "node:test";
import { exited, newFolder, withBomAndCrlf } from "../cli/vxp.js";
import { requestBody } from "../support/company.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/http.js";
import { NOTICE } from "../support/setup.js";
import { startWorld } from "../support/world.js";

const { edge, backend, agent, establish } = await startWorld({
  config: { ceilings: { max_per_day: 100 } },
});
const folder = newFolder();
const env = { VXP_ISSUER: edge.issuer, VXP_API_KEY: edge.secrets.VXP_API_KEYS };
const vxp = (...args) => folder.vxp(args, { env });
const HEADER = "customer_id,action,target_id,summary";

function batch(name, content, ...args) {
  folder.write(name, content);
  return vxp("batch", name, ...args);
}

test("a file gives the same request however it was saved", async () => {
  const { user } = await establish({ customer: "007", limits: { max_per_day: 100 } });
  const summary = 'Ñandú, "B12"\nor C3';
  const quoted = '"Ñandú, ""B12""\nor C3"';
  const clean = `${HEADER}\n007,${NOTICE},P-1,${quoted}\n`;
  const files = [
    clean,
    withBomAndCrlf(clean),
    Buffer.from(
      `\ufeffcustomer_id\taction\ttarget_id\tsummary\r007\t${NOTICE}\tP-1\t${quoted}`,
      "utf16le",
    ),
    `sep=;\nFlight 102;;;\n\n"Customer ID"; Action ;Target Id;Summary;\n;;;;\n="007"; ${NOTICE} ;P-1; ${quoted};\n\n`,
    `${JSON.stringify(requestBody("007", { action: NOTICE, summary, target: { id: "P-1", customer_id: "007" } }))}\r\n\r\n`,
  ];
  for (const [index, content] of files.entries()) {
    exited(await batch(`same ${index}.csv`, content, "--again"), 0, /1 of 1 accepted/);
    assert.partialDeepStrictEqual(user.messages[index].claims.content, {
      summary,
      order_ref: "P-1",
    });
  }
  assert.match(
    folder.read("same 0.result.csv"),
    /\r\n2,"'007","P-1","loan.recalled","accepted",,"out_/,
  );
});

test("each bad row is named by its line, and nothing is sent", async () => {
  const { customer, user } = await establish();
  const good = `${customer},${NOTICE},P-1,"Two\nlines"`;
  const rows = [
    HEADER,
    good,
    `${customer},${NOTICE},P-1,`,
    `x,typo.here,P-1,Hi`,
    `1.23457E+15,${NOTICE},P-1,Hi`,
    `x,${NOTICE},P-1,Hi, you`,
  ];
  const faults = [
    /line 4: summary/,
    /line 5: action.*typo/,
    /line 6: customer_id.*rounded/,
    /line 7: cell 5/,
  ];
  exited(await batch("bad.csv", rows.join("\n")), 1, ...faults, /Nothing was sent/);
  exited(
    await batch("bad.csv", Buffer.from(`${HEADER}\n${good}\nx,y,z,é`, "latin1")),
    1,
    /line 4: this is not UTF-8/,
  );
  exited(await batch("bad.csv", `${HEADER},seat\n${good},1A`), 1, /line 1: .*metadata\.seat/);
  exited(await batch("bad.csv", `${HEADER}\n${good}\nx,y,z,"open`), 1, /line 4: a quotation mark/);
  exited(await batch("bad.jsonl", `${JSON.stringify(requestBody(customer))}\n{`), 1, /line 2/);
  exited(await batch("bad.csv", HEADER), 1, /no requests/);
  assert.deepEqual(user.messages, []);
});

test("a long file is sent in parts, and a second run sends nothing twice", async () => {
  const { customer, user } = await establish();
  const rows = [...Array(1000).fill("=1+1"), customer].map((id) => `${id},${NOTICE},P-1,Hi`);
  const content = [HEADER, ...rows].join("\n");
  exited(
    await batch("few.csv", [HEADER, ...rows.slice(-2)].join("\n"), "--dry-run"),
    1,
    /1 of 2 could be reached/,
  );
  assert.deepEqual(user.messages, []);
  exited(await batch("long.csv", content), 1, /1 of 1001 accepted/, /Lines 1002 to 1002/);
  exited(await batch("long.csv", withBomAndCrlf(content)), 1, /1 of 1001 accepted/);
  exited(await batch("long.csv", `${content}!`), 2, /has changed since.*--again/);
  assert.equal(user.messages.length, 1);
  assert.match(folder.read("long.result.csv"), /\n2,"'=1\+1",.*"refused","relationship_not_found"/);
});

test("lists, keys, statuses and the pause each have a command", async () => {
  const { customer, send } = await establish();
  const { outbox_id } = ok(await send(), 201);
  const list = () =>
    vxp(
      "list",
      "outbox",
      "--customer-id",
      customer,
      "--delivery",
      "delivered",
      "--since",
      "2020-01-01",
    );
  await eventually(async () => exited(await list(), 0, new RegExp(outbox_id)));
  exited(await vxp("list", "keys", "--action", "x"), 1, /action: is not a parameter/);
  exited(await vxp("stats", "--by", "action"), 0, /loan.keep_or_return +1 +1/);
  exited(await vxp("retry", outbox_id), 0, /delivered/);
  exited(await vxp("reindex", customer, "nobody"), 1, /in the lists/, /nothing to list/);
  exited(await vxp("replay-all"), 0, /again: 0/);
  backend.on["customers.find"] = ({ contact }) => ({ customer_ids: [contact.value] });
  assert.equal(exited(await vxp("find", "+56", "9", "1234", "5678"), 0), "+56912345678\n");

  const { key, key_id } = JSON.parse(
    exited(await vxp("create-key", "Grafana", "--scopes", "metrics", "--json"), 0),
  );
  const withKey = (...args) => folder.vxp(args, { env: { ...env, VXP_API_KEY: key } });
  exited(await withKey("metrics"), 0, /^vxp_paused 0$/m);
  exited(await withKey("pause"), 1, /insufficient_scope/);
  exited(await vxp("revoke-key", key_id), 0, /"Grafana" is revoked/);
  exited(await vxp("block", agent.clientId, "--as", "Zoë"), 0, /is blocked/);
  exited(await vxp("allow", agent.clientId), 0, /is allowed/);
  exited(await vxp("pause"), 0, /is paused/);
  exited(await vxp("resume"), 0, /is running/);
  await eventually(async () =>
    exited(await vxp("list", "audit", "--actor", "Zoë"), 0, /agent.blocked +Zoë/),
  );
});
