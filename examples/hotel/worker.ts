import { createEdge } from "vxp-relationship/edge";
import config from "./vxp.config.json";

export { Consent, Customer, Guard, Party } from "vxp-relationship/edge";
export default createEdge(config);
