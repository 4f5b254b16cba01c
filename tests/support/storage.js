// What a stopped edge has on disk, read and changed without the product.

import { globSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { DatabaseSync } from "node:sqlite";

function rowsOf(file) {
  using database = new DatabaseSync(file);
  const hasTables = database.prepare("SELECT 1 FROM sqlite_master WHERE name = 'records'").get();
  return hasTables ? database.prepare("SELECT key, value FROM records").all() : [];
}

/** The objects that hold anything: `{file, className, id, rows}`. */
export const storedObjects = (folder) =>
  globSync("**/*.sqlite", { cwd: folder })
    .map((file) => ({
      file,
      className: dirname(file).split("-").at(-1),
      id: basename(file, ".sqlite"),
      rows: rowsOf(join(folder, file)),
    }))
    .filter(({ rows }) => rows.length > 0);

/** The object that has `text` in one of its records. */
export const objectHolding = (folder, text) =>
  storedObjects(folder).find(({ rows }) => rows.some(({ value }) => value.includes(text)));

/** Runs one statement in an object's database, and gives its rows. */
export function query(folder, { file }, statement, ...bindings) {
  using database = new DatabaseSync(join(folder, file));
  return database.prepare(statement).all(...bindings);
}

/** Rings each object's alarm. Moving the clock does not, since alarms keep their real time. */
export async function wakeAll(edge, objects) {
  for (const { className, id } of objects) {
    const body = JSON.stringify({ binding: `VXP_${className.toUpperCase()}`, id });
    const answer = await fetch(`${edge.origin}/__wake`, { method: "POST", body });
    if (!answer.ok) throw new Error(await answer.text());
  }
}
