// Who may do what. The server enforces this, and the page uses it to leave out what would be refused.

export const ROLES = ["viewer", "support", "reviewer", "admin"] as const;
export type Role = (typeof ROLES)[number];

export interface Staff {
  name: string;
  role: Role;
}

/** Every role may read. `support` and `reviewer` each add their own calls, and `admin` has them all. */
const CALLS = {
  viewer: [
    "agents",
    "batch",
    "batches",
    "batchItems",
    "configuration",
    "consents",
    "decisionsOn",
    "findCustomers",
    "health",
    "listEvents",
    "listOperations",
    "listOutbox",
    "listRelationships",
    "operation",
    "outboxRecord",
    "overview",
    "pause",
    "proof",
    "relationships",
    "stats",
  ],
  support: [
    "cancel",
    "cancelBatch",
    "checkBatch",
    "createBatch",
    "exportCustomer",
    "replayEvent",
    "replayListedEvents",
    "retry",
    "revoke",
    "revokeDelegation",
  ],
  reviewer: ["review", "settle"],
  admin: ["audit", "createKey", "eraseCustomer", "keys", "revokeKey", "setAgentStatus", "setPause"],
} as const;

export type CallName = (typeof CALLS)[Role][number];

/** The role that adds a call, or nothing if there is no such call. */
export function roleFor(call: string): Role | undefined {
  return ROLES.find((role) => (CALLS[role] as readonly string[]).includes(call));
}

export function mayCall(role: Role, call: CallName): boolean {
  return role === "admin" || roleFor(call) === "viewer" || roleFor(call) === role;
}
