// The columns of a batch's CSV, and the request that one row makes.

import type { JsonObject, NewRequest } from "../company/records.ts";
import { parseExactly } from "../shared/json.ts";

const REQUIRED = ["customer_id", "action", "target_id"];
const TEXT = ["summary", "client_id", "locale", "replaces"];
const JSON_VALUED = ["parameters", "metadata", "data", "options"];
const KNOWN = [...REQUIRED, ...TEXT, "expires_in", ...JSON_VALUED];
const METADATA = /^metadata\./i;

/** How a spreadsheet saves a long number, once it has dropped its last digits. */
const ROUNDED_NUMBER = /^\d([.,]\d+)?E\+\d+$/;
/** How some exports keep a spreadsheet from taking "007" for a number. */
const TEXT_FORMULA = /^="([^"]*)"$/;

/** "Customer ID" and "customerId" are `customer_id`. A name under `metadata.` keeps its spelling. */
export function columnName(typed: string): string {
  const name = typed.trim();
  if (METADATA.test(name)) return name.replace(METADATA, "metadata.");
  const letters = name.toLowerCase().replaceAll(/[\s_.-]/g, "");
  return KNOWN.find((known) => known.replace("_", "") === letters) ?? name;
}

export function requireColumns(header: string[]): string[] {
  const columns = header.map(columnName);
  for (const [index, name] of columns.entries()) {
    if (name === "") continue;
    if (columns.indexOf(name) !== index) throw new Error(`the column ${name} appears twice`);
    if (!KNOWN.includes(name) && !METADATA.test(name)) {
      throw new Error(
        `the column "${name}" is none of ${KNOWN.join(", ")}; to keep it with each request, name it metadata.${name}`,
      );
    }
  }
  const missing = REQUIRED.filter((name) => !columns.includes(name));
  if (missing.length > 0) throw new Error(`there is no column ${missing.join(" or ")}`);
  return columns;
}

function valueOf(name: string, cell: string): unknown {
  if (name === "expires_in") {
    if (!/^\d+([.,]0{1,2})?$/.test(cell)) {
      throw new Error(`expires_in: must be whole seconds, such as 3600, not "${cell}"`);
    }
    return Number.parseInt(cell, 10);
  }
  if (name.endsWith("_id") && ROUNDED_NUMBER.test(cell)) {
    throw new Error(`${name}: a spreadsheet rounded it to ${cell}; format the column as text`);
  }
  if (!JSON_VALUED.includes(name)) return cell;
  try {
    return parseExactly(cell);
  } catch {
    throw new Error(`${name}: must be JSON`);
  }
}

export function requestOf(columns: string[], cells: string[]): NewRequest {
  const members: Record<string, unknown> = {};
  const metadata: [string, string][] = [];
  for (const [index, typed] of cells.entries()) {
    const [name, cell] = [columns[index], typed.replace(TEXT_FORMULA, "$1")];
    if (cell === "") continue;
    if (!name)
      throw new Error(
        `cell ${index + 1} has no column; put quotation marks around a text that has the separator in it`,
      );
    if (METADATA.test(name)) metadata.push([name.replace(METADATA, ""), cell]);
    else members[name] = valueOf(name, cell);
  }
  const empty = REQUIRED.find((name) => !(name in members));
  if (empty) throw new Error(`${empty}: is empty`);
  if (metadata.length > 0) {
    members.metadata = { ...(members.metadata as JsonObject), ...Object.fromEntries(metadata) };
  }
  const { customer_id, target_id, ...rest } = members;
  return { ...rest, target: { id: target_id, customer_id } } as NewRequest;
}
