// The console beside the edge in one Worker, as the configuration's `console` asks.

import { CompanyClient } from "../company/client.ts";
import { refusal } from "../company/refusal.ts";
import { createConsoleHandler } from "./handler.ts";
import { createOidcSignIn } from "./oidc.ts";
import type { Role } from "./roles.ts";

interface Handler<Context> {
  fetch(request: Request, env: object, context: Context): Promise<Response>;
}

interface Config {
  issuer: string;
  console?: {
    oidc_issuer: string;
    client_id: string;
    staff?: Record<string, Role>;
    role_claim?: string;
    roles?: Record<string, Role>;
    scope?: string;
  };
}

type Secrets = Partial<
  Record<"VXP_API_KEYS" | "VXP_SEALING_KEY" | "VXP_CONSOLE_CLIENT_SECRET", string>
>;

/** Serves the console at `{issuer}/console/` if `config` has a `console`, and leaves all else to `edge`. */
export function withConsole<Context>(edge: Handler<Context>, config: object): Handler<Context> {
  const { issuer, console: settings } = config as Config;
  if (!settings) return edge;
  const home = new URL(`${issuer}/console/`);

  return {
    async fetch(request, env, context) {
      if (!`${new URL(request.url).pathname}/`.startsWith(home.pathname))
        return edge.fetch(request, env, context);
      const secrets = env as Secrets;
      const [apiKey] = secrets.VXP_API_KEYS?.match(/[^\s,]+/) ?? [];
      const clientSecret = secrets.VXP_CONSOLE_CLIENT_SECRET?.trim();
      if (!apiKey || !clientSecret || !secrets.VXP_SEALING_KEY) {
        const cause = "the console needs VXP_CONSOLE_CLIENT_SECRET, beside the edge's own secrets";
        return refusal(503, "temporarily_unavailable", cause);
      }
      const signIn = createOidcSignIn({
        issuer: settings.oidc_issuer,
        clientId: settings.client_id,
        clientSecret,
        url: home.href,
        // With the client's secret in it, changing that secret signs everybody out.
        sessionSecret: secrets.VXP_SEALING_KEY + clientSecret,
        staff: settings.staff,
        roleClaim: settings.role_claim,
        roles: settings.roles,
        scope: settings.scope,
      });
      const client = new CompanyClient({
        issuer,
        apiKey,
        fetch: (url, init) => edge.fetch(new Request(url, init), env, context),
      });
      return (await signIn.handle(request)) ?? createConsoleHandler({ client, ...signIn })(request);
    },
  };
}
