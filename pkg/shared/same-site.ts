/**
 * Detects a cross-site request by Fetch Metadata, or else by `Origin`: on plain http a browser sends
 * only that.
 */
export function isFromAnotherSite({ headers, url, method }: Request): boolean {
  const site = headers.get("sec-fetch-site");
  if (site) return site !== "same-origin" && !(site === "none" && method === "GET");
  const origin = headers.get("origin");
  if (origin === null) return false;
  return !URL.canParse(origin) || new URL(origin).host !== new URL(url).host;
}
