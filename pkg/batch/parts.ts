// A file of any length, as the batches that the edge takes.

import type { BatchFaults, NewBatch } from "../generated/api.ts";
import { stringifyExactly } from "../shared/json.ts";
import type { BatchFile, Fault, Row } from "./file.ts";

const MAX_ROWS = 1000;
/** The edge takes 2 MB. The rest is room for the JSON around the requests. */
const MAX_BYTES = 2_000_000;

export function partsOf(rows: Row[]): Row[][] {
  const parts: Row[][] = [];
  let bytes = Infinity;
  for (const row of rows) {
    const size = new TextEncoder().encode(stringifyExactly(row.request)).length;
    if (bytes + size > MAX_BYTES || parts.at(-1)?.length === MAX_ROWS) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1)?.push(row);
    bytes += size;
  }
  return parts;
}

export const requestsOf = (part: Row[]) => part.map((row) => row.request);

/** The file's own faults and those that the edge finds in its rows, in the order of their lines. */
export async function faultsOf(
  file: BatchFile,
  check: (batch: NewBatch) => Promise<BatchFaults>,
): Promise<Fault[]> {
  const faults = [...file.faults];
  for (const part of partsOf(file.rows)) {
    for (const { position, description } of (await check({ requests: requestsOf(part) })).faults) {
      faults.push({ line: part[position]?.line ?? 0, description });
    }
  }
  return faults.toSorted((one, other) => one.line - other.line);
}
