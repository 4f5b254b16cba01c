// Reads the requests of a batch from CSV or JSON lines, for the command and the console.

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse } from "csv-parse/browser/esm/sync";
import type { NewRequest } from "../company/records.ts";
import { parseExactly } from "../shared/json.ts";
import { columnName, requestOf, requireColumns } from "./columns.ts";

export interface Row {
  /** Where the row starts in its file, from 1. */
  line: number;
  request: NewRequest;
}

export interface Fault {
  line: number;
  description: string;
}

export interface BatchFile {
  rows: Row[];
  faults: Fault[];
}

const DELIMITERS = [",", ";", "\t", "|"];

/** Adds a row, or the fault that `read` throws. */
function add(file: BatchFile, line: number, read: () => NewRequest): void {
  try {
    file.rows.push({ line, request: read() });
  } catch (error) {
    file.faults.push({ line, description: (error as Error).message });
  }
}

const unreadable = (line: number, description: string): BatchFile => ({
  rows: [],
  faults: [{ line, description }],
});

function readJsonLines(lines: string[]): BatchFile {
  const file: BatchFile = { rows: [], faults: [] };
  for (const [index, text] of lines.entries()) {
    if (text.trim() !== "") add(file, index + 1, () => parseExactly(text.trim()) as NewRequest);
  }
  return file;
}

/** The header is the first line that names `customer_id`. A spreadsheet may have a title above it. */
function findHeader(lines: string[]): { index: number; delimiter: string } | undefined {
  for (const [index, line] of lines.entries()) {
    const delimiter = DELIMITERS.find((it) =>
      line.split(it).some((cell) => columnName(cell.replaceAll('"', "")) === "customer_id"),
    );
    if (delimiter) return { index, delimiter };
  }
  return undefined;
}

function readCsv(lines: string[]): BatchFile {
  const header = findHeader(lines);
  if (!header) return unreadable(1, "no line names the columns; one must be customer_id");
  const file: BatchFile = { rows: [], faults: [] };
  let columns: string[] | undefined;
  let line = header.index + 1;

  function take(cells: string[], end: number): void {
    if (!columns) {
      columns = requireColumns(cells);
    } else if (cells.some((cell) => cell !== "")) {
      add(file, line, () => requestOf(columns ?? [], cells));
    }
    line = header!.index + end + 1;
  }

  try {
    parse(lines.slice(header.index).join("\n"), {
      delimiter: header.delimiter,
      trim: true,
      relax_column_count: true,
      relax_quotes: true,
      on_record: (cells, { lines: end }) => void take(cells, end),
    });
  } catch (error) {
    const isOpenQuote = (error as { code?: string }).code === "CSV_QUOTE_NOT_CLOSED";
    const description = isOpenQuote ? "a quotation mark is never closed" : (error as Error).message;
    file.faults.push({ line, description });
  }
  return file;
}

export function readBatchFile(bytes: Uint8Array): BatchFile {
  const text = legacyHookDecode(bytes, "utf-8");
  if (text.startsWith("PK\u0003\u0004"))
    return unreadable(1, "this is a workbook; save it as CSV UTF-8");
  const lines = text.split(/\r\n?|\n/);
  const garbled = lines.findIndex((line) => line.includes("\uFFFD") || line.includes("\0"));
  if (garbled >= 0)
    return unreadable(garbled + 1, "this is not UTF-8; save the file again as CSV UTF-8");
  const file = text.trimStart().startsWith("{") ? readJsonLines(lines) : readCsv(lines);
  return file.rows.length + file.faults.length > 0
    ? file
    : unreadable(1, "the file has no requests");
}
