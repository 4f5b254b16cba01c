// The console on this machine, for one person, behind a link that works once.

import { timingSafeEqual } from "node:crypto";
import { parseCookie, stringifySetCookie } from "cookie";
import { createConsoleHandler } from "vxp-relationship/console";
import type { CompanyClient } from "../../company/client.ts";

const COOKIE = "vxp_console";
const secret = () => crypto.randomUUID();

function isSame(given: string | null | undefined, expected: string): boolean {
  const [one, other] = [Buffer.from(given ?? ""), Buffer.from(expected)];
  return one.length === other.length && timingSafeEqual(one, other);
}

export function loopbackConsole(client: CompanyClient, name: string) {
  // A browser sends a cookie to every port of a host. The path keeps it from other local servers.
  const [path, session] = [`/${secret()}/`, secret()];
  let ticket: string | undefined = secret();
  const isSignedIn = (request: Request) =>
    isSame(parseCookie(request.headers.get("cookie") ?? "")[COOKIE], session);
  const handler = createConsoleHandler({
    client,
    getStaff: (request) => (isSignedIn(request) ? { name, role: "admin" } : null),
  });

  return {
    /** The path and query of the one-time link. */
    link: `${path}?ticket=${ticket}`,

    async fetch(request: Request, port: number): Promise<Response> {
      // Another name that resolves to this machine would make another site's page same-origin.
      if (request.headers.get("host") !== `127.0.0.1:${port}`) {
        return new Response("The console answers only at 127.0.0.1.", { status: 403 });
      }
      const { pathname, searchParams } = new URL(request.url);
      if (ticket && isSame(searchParams.get("ticket"), ticket)) {
        ticket = undefined;
        const cookie = stringifySetCookie({
          name: COOKIE,
          value: session,
          path,
          httpOnly: true,
          sameSite: "lax",
        });
        return new Response(null, {
          status: 303,
          headers: { location: path, "set-cookie": cookie },
        });
      }
      if (pathname.startsWith(path) && (isSignedIn(request) || request.method === "POST"))
        return handler(request);
      return new Response('This link works once. Run "vxp console" again for a new one.', {
        status: 401,
      });
    },
  };
}
