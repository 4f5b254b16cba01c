// The journal's file: a line that names it, then a line of JSON for each entry. src/journal.rs says
// what an entry is.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { open, type FileHandle } from "node:fs/promises";
import { createServer, type Server } from "node:http";
import { dirname, resolve, sep } from "node:path";
import { json } from "node:stream/consumers";
import { UsageError } from "../command.ts";
import { about } from "../files.ts";
import { OWNER_ONLY } from "../secrets-file.ts";
import { warn } from "../terminal.ts";
import type { DataFolder, State } from "./data.ts";
import { holdLock } from "./lock.ts";

const HEADER = /^\{"vxp_journal":"([\w-]+)"\}\n/;
/** More than any line. */
const LINE_BYTES = 4096;

async function bytesAt(file: FileHandle, position: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(LINE_BYTES), position });
  return buffer.subarray(0, bytesRead);
}

/** Where the last whole line ends. The edge was never told that what follows was written. */
async function endOfLines(file: FileHandle): Promise<number> {
  const from = Math.max(0, (await file.stat()).size - LINE_BYTES);
  return from + (await bytesAt(file, from)).lastIndexOf("\n") + 1;
}

async function idOf(file: FileHandle): Promise<string | undefined> {
  return HEADER.exec(String(await bytesAt(file, 0)))?.[1];
}

export class Journal {
  readonly id: string;
  readonly path: string;
  readonly #file: FileHandle;
  #end: number;
  #lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(path: string, file: FileHandle, id: string, end: number) {
    [this.path, this.#file, this.id, this.#end] = [path, file, id, end];
  }

  /** Opens or starts the journal, for this process alone. */
  static async open(path: string): Promise<Journal> {
    about(path, () => mkdirSync(dirname(path), { recursive: true }));
    holdLock(`${path}.lock`, `${path} is in use by another "vxp serve"`);
    const file = await open(path, "a+", OWNER_ONLY);
    if ((await file.stat()).size === 0) {
      await file.appendFile(`${JSON.stringify({ vxp_journal: randomUUID() })}\n`);
      await file.sync();
      const folder = await open(dirname(path));
      await folder.sync().finally(() => folder.close());
    }
    const id = await idOf(file);
    if (!id) throw new Error(`${path} is not a journal`);
    return new Journal(path, file, id, await endOfLines(file));
  }

  /** The mark of data that reflects every entry so far. */
  get mark(): NonNullable<State["journal"]> {
    return { id: this.id, path: this.path, position: this.#end };
  }

  async *linesFrom(position: number): AsyncGenerator<string> {
    if (position >= this.#end) return;
    const reader = await open(this.path);
    for await (const line of reader.readLines({ start: position, end: this.#end - 1 })) {
      if (!HEADER.test(`${line}\n`)) yield line;
    }
  }

  async #append(entries: unknown[]): Promise<void> {
    const lines = Buffer.from(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(""));
    // A crash or a full disk may have left half a line.
    await this.#file.truncate(this.#end);
    await this.#file.appendFile(lines);
    await this.#file.datasync();
    this.#end += lines.length;
  }

  /** Takes the edge's posts, each an array of entries, and answers once they are on the disk. */
  async listen(socket: string): Promise<Server> {
    const server = createServer(async (request, response) => {
      try {
        const entries = (await json(request)) as unknown[];
        const write = this.#lastWrite.then(() => this.#append(entries));
        this.#lastWrite = write.catch(() => {});
        await write;
        response.writeHead(204).end();
      } catch (error) {
        warn(`${this.path}: ${(error as Error).message}`);
        response.writeHead(503).end();
      }
    });
    // Closing an idle connection would race with the edge's next use of it.
    server.keepAliveTimeout = 0;
    await once(server.listen(socket), "listening");
    return server;
  }
}

interface Choice {
  journal?: string;
  /** The operator says that this data's journal is lost. */
  "no-journal"?: boolean;
}

/** Opens this data's journal, and gives the position from which it must be replayed. */
export async function journalOf(
  data: DataFolder,
  choice: Choice,
): Promise<{ journal: Journal; from: number }> {
  const known = data.readState()?.journal;
  const path = resolve(choice.journal ?? known?.path ?? `${data.path}.journal`);
  if (path.startsWith(data.path + sep)) {
    throw new UsageError("the journal must be outside the data folder, to outlive a restore");
  }
  function requireWord(fault: string): void {
    const risk = "revocations, erasures and executions since this data was saved may be undone";
    if (choice["no-journal"]) return warn(`Warning: ${path} ${fault}, so ${risk}.`);
    throw new Error(
      `${path} ${fault}, so ${risk}. Name the journal with --journal FILE or, if there is none, add --no-journal`,
    );
  }
  const isMissing = !existsSync(path);
  if (known && isMissing) requireWord("is missing");
  const journal = await Journal.open(path);
  if (!known || isMissing) return { journal, from: 0 };
  if (known.id !== journal.id) requireWord("is not the journal of this data");
  else if (known.position > journal.mark.position) requireWord("is older than this data");
  else return { journal, from: known.position };
  return { journal, from: 0 };
}
