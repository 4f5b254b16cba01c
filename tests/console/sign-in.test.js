// The console inside the Worker, as a project's configuration switches it on, behind a real provider.

import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import Provider from "oidc-provider";
import { build } from "esbuild";
import { freePort } from "../support/server.js";
import { startWorld } from "../support/world.js";
import { inspect, startStaff } from "./support.js";

const ACCOUNTS = {
  listed: { name: "Listed", email: "Listed@library.example", email_verified: true },
  unverified: { email: "listed@library.example", email_verified: false },
  grouped: { groups: ["everyone", "desk"] },
};

const { edge } = await startWorld();
const url = `${edge.issuer}/console/`;
const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
const provider = new Provider(issuer, {
  clients: [
    { client_id: "console", client_secret: "a secret+/", redirect_uris: [`${url}_vxp/callback`] },
  ],
  claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...ACCOUNTS[sub] }) }),
});
const server = provider.listen(port, "127.0.0.1");
await once(server, "listening");
after(() => server.close().closeAllConnections());

const settings = {
  oidc_issuer: issuer,
  client_id: "console",
  staff: { "listed@library.example": "admin" },
  role_claim: "groups",
  roles: { desk: "support" },
};
const { outputFiles } = await build({
  entryPoints: ["pkg/dist/console.js"],
  bundle: true,
  format: "esm",
  write: false,
});
const restart = (changes) =>
  edge.restart({
    config: { console: { ...settings, ...changes } },
    secrets: { VXP_CONSOLE_CLIENT_SECRET: "a secret+/" },
    consoleModule: outputFiles[0].text,
  });
await restart();
const open = await startStaff(url);

async function signIn(t, account, view) {
  const page = await open(t, undefined, view);
  // The provider's own pages ask for a font from the internet.
  await page.route(
    ({ hostname }) => hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await page.button("Sign in").click();
  await page.locator("[name=login]").fill(account);
  await page.locator("[name=password]").fill("any");
  await page.getByRole("button").click();
  await page.button("Continue").click();
  return page;
}

test("a listed address signs in to the view that it wanted, and out again", async (t) => {
  const page = await signIn(t, "listed", "keys");
  await page.sees("No key has been made here");
  await page.getByText("Listed <listed@library.example> · Admin").waitFor();
  await page.button("Sign out").click();
  await page.sees("You are signed out");
  await inspect(page, "signed-out");
});

test("a claim gives a role, for as long as the configuration says so", async (t) => {
  const page = await signIn(t, "grouped", "keys");
  await page.sees("Only an admin can see this");
  await restart({ roles: {} });
  await page.sees("You are signed out");
});

test("an unverified address has no role, and a callback that this browser did not start fails", async (t) => {
  const page = await signIn(t, "unverified");
  await page.sees("your account has no role");
  await page.goto(`${url}_vxp/callback?code=stolen&state=other`);
  await page.sees("Signing in did not work");
  assert.ok(!(await page.context().cookies()).some(({ name }) => name === "vxp_staff"));
});
