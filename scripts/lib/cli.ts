import { resolve } from "node:path";

/** Ends the command with a message for the person who typed it. */
export function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** npm runs scripts in the project's root, and keeps the folder it was called from in INIT_CWD. */
export function typedPath(path: string): string {
  return resolve(process.env.INIT_CWD ?? ".", path);
}
