// The Worker that `vxp serve` puts before the project's. It tells the edge what Cloudflare would:
// who the visitor is, and under which origin they came.

import { BlockList, isIP } from "node:net";

interface Env {
  EDGE: Fetcher;
  ORIGIN: string;
  PROXIES: { address: string; prefix: number }[];
}

const familyOf = (address: string) => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** `1.2.3.4:80` and `[::ffff:1.2.3.4]:80` are both `1.2.3.4`. */
function bareAddress(written: string): string {
  const [, bracketed, dotted] = /^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/.exec(written.trim()) ?? [];
  return (bracketed ?? dotted ?? written.trim()).replace(/^::ffff:(?=\d+\.)/i, "");
}

/** Each proxy appends its own peer to `X-Forwarded-For`. What stands before that, anyone can write. */
function visitorOf(request: Request, { PROXIES }: Env): string {
  const proxies = new BlockList();
  for (const { address, prefix } of PROXIES) proxies.addSubnet(address, prefix, familyOf(address));
  const hops = (request.headers.get("x-forwarded-for") ?? "").split(",").map(bareAddress);
  let visitor = bareAddress(String(request.cf?.clientIp));
  for (const hop of hops.toReversed()) {
    if (!proxies.check(visitor, familyOf(visitor)) || !isIP(hop)) break;
    visitor = hop;
  }
  return visitor;
}

export default {
  fetch(request, env) {
    const { pathname, search } = new URL(request.url);
    const passed = new Request(env.ORIGIN + pathname + search, request);
    passed.headers.set("cf-connecting-ip", visitorOf(request, env));
    passed.headers.delete("cf-worker");
    return env.EDGE.fetch(passed, { redirect: "manual" });
  },
} satisfies ExportedHandler<Env>;
