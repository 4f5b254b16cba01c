// `vxp console`

import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { userInfo } from "node:os";
import { serve } from "@hono/node-server";
import { UsageError } from "../command.ts";
import { print } from "../terminal.ts";
import type { Connection } from "./connection.ts";
import { supportCommand } from "./frame.ts";
import { loopbackConsole } from "./loopback.ts";

export const staffConsole = supportCommand({
  summary: "Open the staff's console on this machine",
  help: `Usage: vxp console [OPTIONS]

It prints a link that works once, in one browser. You can do there all that your key can.

  --port N        By default any free one`,
  options: { port: { type: "string", default: "0" } },

  async run({ client, values }) {
    if (!/^\d+$/.test(values.port) || Number(values.port) > 65_535) {
      throw new UsageError(`--port takes a number up to 65535, not "${values.port}"`);
    }
    const { company } = await client.configuration();
    const served = loopbackConsole(client, (values as Connection).as ?? userInfo().username);
    const port = () => (server.address() as AddressInfo).port;
    const fetch = (request: Request): Promise<Response> => served.fetch(request, port());
    const server = serve({ fetch, hostname: "127.0.0.1", port: Number(values.port) });
    await once(server, "listening");
    print(
      `The console of ${company}: http://127.0.0.1:${port()}${served.link}`,
      "Ctrl+C stops it.",
    );
    await once(server, "close");
  },
});
