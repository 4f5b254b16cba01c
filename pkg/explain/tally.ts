// The one line that stands above several reports.

import type { Report } from "./report.ts";
import { counted } from "./values.ts";

/** Worst first. */
const VERDICTS: [words: string, ...statuses: Report["status"][]][] = [
  ["not valid", "invalid"],
  ["not checked", "unchecked"],
  ["no longer in force", "revoked", "expired"],
  ["genuine", "valid"],
];

export function tally(reports: Report[]): string {
  const counts = VERDICTS.flatMap(([words, ...statuses]) => {
    const { length } = reports.filter(({ status }) => statuses.includes(status));
    return length > 0 ? [`${length} ${words}`] : [];
  });
  const alone = reports.filter((report) => report.alone).length;
  const remark = alone > 0 ? ` ${alone} ${alone === 1 ? "stands" : "stand"} alone.` : "";
  return `${counted(reports.length, "document")}: ${counts.join(", ")}.${remark}`;
}
