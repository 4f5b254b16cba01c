// What the company's API takes and answers, and what its events carry. Times are RFC 3339.
// The build generates these types from the Rust ones: scripts/lib/api.ts.

export type {
  Agent,
  AuditEntry,
  Batch,
  BatchItem,
  Configuration,
  ConsentEvidence,
  Contact,
  Execution,
  ExportedRecord as Exported,
  Health,
  Key,
  ListedEvent,
  ListedOperation,
  ListedRelationship,
  ListedRequest,
  NewDecision,
  NewRequest,
  Operation,
  OperationState,
  OutboxRecord,
  ProofPackage,
  Quote,
  QuoteRequest,
  Relationship,
  Scope,
  Stat,
  Target,
  Terms,
  UndeliveredEvent,
} from "../generated/api.ts";
export type { Json, JsonObject } from "../shared/json.ts";

/** Newest first, except in an export. `next` is the cursor of the following page, or null on the last. */
export type Page<Name extends string, Item> = Record<Name, Item[]> & { next: string | null };
