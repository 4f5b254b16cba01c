/** Cargo's arguments that run the simulation. `VXP_HISTORIES` says how many histories it plays. */
export const SIMULATION = [
  "test",
  "--package=vxp-service",
  "--profile=simulation",
  "--test=simulation",
];
