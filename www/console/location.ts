// Each view's URL. It is all in the fragment, so that no customer's id reaches a server's access log.

import { useEffect, useState } from "preact/hooks";

export type Query = Record<string, string | undefined>;

export interface Place {
  path: string[];
  query: Query;
}

export function href(path: string[], query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] =>
    Boolean(entry[1]),
  );
  const search = new URLSearchParams(given).toString();
  return `#/${path.map(encodeURIComponent).join("/")}${search && `?${search}`}`;
}

export function go(path: string[], query?: Query): void {
  location.hash = href(path, query);
}

function currentPlace(): Place {
  const [, path = "", search] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const decode = (segment: string) =>
    new URLSearchParams(`=${segment.replaceAll("+", "%2B")}`).get("") ?? "";
  return {
    path: path.split("/").filter(Boolean).map(decode),
    query: Object.fromEntries(new URLSearchParams(search)),
  };
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const update = () => setPlace(currentPlace());
    addEventListener("hashchange", update);
    return () => removeEventListener("hashchange", update);
  }, []);
  return place;
}

/** A new view starts at its top. One that Back or a reload returns to keeps its place. */
export function useScrollToNewViews({ path, query }: Place): void {
  useEffect(() => {
    if (!history.state) scrollTo(0, 0);
    history.replaceState("visited", "");
  }, [href(path, query)]);
  useEffect(() => document.querySelector("main")?.focus({ preventScroll: true }), [href(path)]);
}
