// Calendar days, written YYYY-MM-DD, which sorts as text.

const DAY_MS = 24 * 3600 * 1000;
const inWords = new Intl.DateTimeFormat("en-US", {
  weekday: "short",
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

export const today = (timeZone: string) => new Date().toLocaleDateString("sv-SE", { timeZone });

export const addDays = (day: string, days: number) =>
  new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);

export const daysBetween = (first: string, last: string) =>
  (Date.parse(last) - Date.parse(first)) / DAY_MS;

export const dayInWords = (day: string) => inWords.format(Date.parse(day));

/** The parser takes February 30 for a day in March, so the day must come back as it was written. */
export function isDay(value: unknown): value is string {
  return (
    typeof value === "string" && !Number.isNaN(Date.parse(value)) && addDays(value, 0) === value
  );
}
