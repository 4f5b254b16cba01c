// A project that `vxp init` made, under `vxp serve`.

import { mkdirSync, symlinkSync } from "node:fs";
import { exited, newFolder, ROOT } from "../cli/vxp.js";

/** Its package is this checkout's. */
export async function newProject(...flags) {
  const project = newFolder();
  mkdirSync(project.path("node_modules/.bin"), { recursive: true });
  symlinkSync(ROOT, project.path("node_modules/vxp-relationship"));
  symlinkSync("../vxp-relationship/pkg/dist/node/vxp.js", project.path("node_modules/.bin/vxp"));
  exited(await project.vxp(["init", "--yes", ...flags]), 0);
  return project;
}

/** Runs `vxp serve` until the test ends. */
export async function served(t, project, args) {
  const run = project.launch(["serve", ...args]);
  t.after(run.stop);
  await run.says(/Ready on/);
  return run;
}

/** Makes the tests' company the project's development settings. */
export function configured(project, { config: { development, ...config }, secrets }) {
  const { issuer, backend } = config;
  const deployed = { issuer: "https://vxp.example", backend: { url: "https://backend.example/" } };
  project.write("vxp.config.json", JSON.stringify({ ...config, ...deployed }));
  project.write("vxp/development.json", JSON.stringify({ issuer, backend, development }));
  const lines = Object.entries(secrets).map(([name, value]) => `${name}='${value}'\n`);
  project.write(".dev.vars", lines.join(""));
  return project;
}

/** In place of `Edge`, for `startWorld`. The data is in the project's folder `data`. */
export class ServedEdge {
  constructor({ port, config, secrets }) {
    Object.assign(this, { port, config, secrets, issuer: config.issuer });
    this.endpoint = `${config.issuer}/vxp`;
  }

  /** Gives the run, whether or not it comes to serve. */
  launch(...flags) {
    const usual = ["--local", "--port", String(this.port), "--data", "data"];
    return this.project.launch(["serve", ...usual, ...flags]);
  }

  async start(...flags) {
    this.project ??= configured(await newProject(), this);
    this.run = this.launch(...flags);
    await this.run.says(/Ready on/);
  }

  vxp(...args) {
    return this.project.vxp([...args, "--data", "data"]);
  }

  async close() {
    await this.run?.stop();
  }
}
