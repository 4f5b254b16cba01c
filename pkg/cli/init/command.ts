// `vxp init`

import { lstatSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { parseArgs } from "node:util";
import { Exit, portOf, type Command } from "../command.ts";
import { LOCAL_SECRETS, PRODUCTION_SECRETS } from "../files.ts";
import { ignoreInGit } from "../gitignore.ts";
import { OWNER_ONLY } from "../secrets-file.ts";
import { print } from "../terminal.ts";
import { askedAnswers, usualAnswers } from "./answers.ts";
import { FILES, projectFiles } from "./project.ts";

const IGNORED = [`${LOCAL_SECRETS}*`, `${PRODUCTION_SECRETS}*`, ".wrangler/", "node_modules/"];
/** Wrangler would read either in place of wrangler.toml. */
const RIVALS = ["wrangler.json", "wrangler.jsonc"];

function requireRoom(): void {
  const entry = (path: string) => lstatSync(path, { throwIfNoEntry: false });
  const taken =
    entry("vxp")?.isDirectory() === false ? ["vxp"] : [...FILES, ...RIVALS].filter(entry);
  if (taken.length > 0) {
    throw new Error(`nothing was written, since this folder already has ${taken.join(", ")}`);
  }
}

const OPTIONS = {
  yes: { type: "boolean", short: "y" },
  name: { type: "string" },
  issuer: { type: "string" },
  domain: { type: "string" },
  locale: { type: "string" },
  port: { type: "string", default: "8787" },
} as const;

export const init: Command = {
  summary: "Make a company's project in this folder",
  help: `Usage: vxp init [--yes] [OPTIONS]

Writes a Worker, its configuration, development keys and a backend to fill in. It
overwrites nothing, and adds lines to .gitignore.

  --yes, -y       Ask nothing: take the default of each option that is not given
  --name TEXT     The company's name (this folder's)
  --issuer URL    The public URL of the Worker (https://vxp.example.com)
  --domain HOST   The domain that agents start from (the issuer's)
  --locale TAG    en or es (en)
  --port N        The port of "wrangler dev" (8787)`,

  async run(args) {
    const { yes, port: typedPort, ...given } = parseArgs({ args, options: OPTIONS }).values;
    const port = portOf(typedPort);
    requireRoom();
    const files = projectFiles(yes ? usualAnswers(given) : await askedAnswers(given), port);
    // Write .gitignore first, so that git can never pick up the keys.
    ignoreInGit(IGNORED);
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, { flag: "wx", mode: file === LOCAL_SECRETS ? OWNER_ONLY : 0o666 });
      print(`Wrote ${file}`);
    }
    print(
      "",
      "Next:",
      "  npm install --save-dev wrangler",
      "  npx wrangler dev",
      "  npx vxp agent                     in a second terminal: an agent to try it with",
      "  npx vxp ask cus_1 --local --wait  in a third, once you have consented",
      "",
      "Locally, the one customer is cus_1, who signs in as customer@example.com.",
      "node_modules/vxp-relationship/docs/company/guide.md goes on from there.",
    );
    return Exit.done;
  },
};
