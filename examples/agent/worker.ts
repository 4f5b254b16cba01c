// One person's agent. `vxp init --agent` writes this same line.

export { Agent, default } from "vxp-relationship/personal";
