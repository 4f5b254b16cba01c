// Serves the demo's page, its scenes, the store's console, the verification page, and the agent's routes
// for relationships with the owner's secret added.

import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { csrf } from "hono/csrf";
import { proxy } from "hono/proxy";

const VERIFY_PAGE = "pkg/dist/verify-page";

interface Cast {
  page: string;
  /** Each company's routes, by its name in the page's address. */
  scenes: Record<string, Hono>;
  agent: { origin: string; ownerSecret: string };
  staffConsole: (request: Request) => Promise<Response>;
  samples: Hono;
}

export function pageServer({ page, scenes, agent, staffConsole, samples }: Cast): Hono {
  const app = new Hono().onError((error, c) =>
    "getResponse" in error
      ? error.getResponse()
      : c.json({ error_description: error.message }, 502),
  );

  // These routes have no login, so other sites must not reach them, by a form or by DNS rebinding.
  app.use(csrf(), async (c, next) => {
    const local = ["127.0.0.1", "localhost"].includes(new URL(c.req.url).hostname);
    return local ? next() : c.text("The demo answers only on 127.0.0.1 and localhost.", 403);
  });

  app.all("/agent/owner/links/*", async (c) =>
    proxy(agent.origin + c.req.path.slice("/agent".length), {
      method: c.req.method,
      headers: { authorization: `Bearer ${agent.ownerSecret}` },
      body: (await c.req.text()) || undefined,
    }),
  );

  for (const [name, routes] of Object.entries(scenes)) {
    app.route(`/scenes/${name}`, routes);
    app.get(`/${name}`, serveStatic({ root: page, path: "index.html" }));
  }
  app.all("/console/*", (c) => staffConsole(c.req.raw));
  app.route("/samples", samples);
  app.get("/verify", (c) => c.redirect("/verify/"));
  app.get(
    "/verify/*",
    serveStatic({ root: VERIFY_PAGE, rewriteRequestPath: (path) => path.slice("/verify".length) }),
  );
  return app.use(serveStatic({ root: page }));
}
