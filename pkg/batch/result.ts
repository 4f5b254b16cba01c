// A table for a spreadsheet, whose cells stay text there.

import { stringify } from "csv-stringify/browser/esm/sync";

/** A spreadsheet would drop its leading zeros, or round it. */
const FRAGILE_NUMBER = /^(0\d+|\d{12,}|\d+e\d+)$/i;

/** An apostrophe goes before a cell that would be taken for a formula, or be changed as a number. */
export function resultCsv(rows: Record<string, string | number | null | undefined>[]): string {
  return stringify(rows, {
    header: true,
    bom: true,
    quoted_string: true,
    escape_formulas: true,
    record_delimiter: "windows",
    cast: { string: (cell) => (FRAGILE_NUMBER.test(cell) ? `'${cell}` : cell) },
  });
}
