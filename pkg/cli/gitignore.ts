// Keeps files of secrets out of git.

import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { about } from "./files.ts";
import { print } from "./terminal.ts";

/** Adds the patterns that the file lacks. */
export function ignoreInGit(patterns: string[], file = ".gitignore"): void {
  about(file, () => {
    const text = existsSync(file) ? readFileSync(file, "utf8") : "";
    const present = text.split("\n").map((line) => line.trim());
    const lines = patterns.filter((line) => !present.includes(line));
    const unfinishedLine = /[^\n]$/.test(text) ? [""] : [];
    const lineEnd = text.includes("\r\n") ? "\r\n" : "\n";
    appendFileSync(file, [...unfinishedLine, ...lines, ""].join(lineEnd));
  });
}

/** Has git ignore this file, if its folder is in a repository or is meant to become one. */
export function keepOutOfGit(file: string): void {
  const [cwd, name] = [dirname(file), basename(file)];
  const list = join(cwd, ".gitignore");
  const { status } = spawnSync("git", ["check-ignore", "--quiet", "--", name], { cwd });
  const isInRepository = status === 1;
  if (status === 0 || !(isInRepository || existsSync(list))) return;
  ignoreInGit([`/${name.replace(/[\\*?[ ]/g, "\\$&")}`], list);
  print(`${list} keeps ${name} out of git.`);
}
