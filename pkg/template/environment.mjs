// The Worker's entry for the environment NAME.

import { withConsole } from "vxp-relationship/console";
import { createEdge } from "vxp-relationship/edge";
import config from "../vxp.config.json";
import changes from "./NAME.json";

export { Consent, Customer, Guard, Party } from "vxp-relationship/edge";
export { Backend } from "./backend.mjs";

// NAME.json has the last word. The company's domain leads to production, so it is left out.
const company = { ...config.company, domain: undefined, ...changes.company };
const settings = { ...config, ...changes, company };

export default withConsole(createEdge(settings), settings);
