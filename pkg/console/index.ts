// vxp-relationship/console: the pages for a company's staff, built only on the company's API.

export { createConsoleHandler, type ConsoleOptions } from "./handler.ts";
export { createOidcSignIn, type OidcOptions, type OidcSignIn } from "./oidc.ts";
export type { Role, Staff } from "./roles.ts";
export { withConsole } from "./worker.ts";
