// The Worker's entry.

import { withConsole } from "vxp-relationship/console";
import { createEdge } from "vxp-relationship/edge";
import config from "../vxp.config.json";
import development from "./development.json";

export { Consent, Customer, Guard, Party } from "vxp-relationship/edge";
export { Backend } from "./backend.mjs";

// Under `wrangler dev`, development.json has the last word, and the domain is the local issuer's.
const local = { ...config, company: { ...config.company, domain: undefined }, ...development };

const settings = process.env.NODE_ENV === "development" ? local : config;

// The console is off until the configuration has a "console".
export default withConsole(createEdge(settings), settings);
