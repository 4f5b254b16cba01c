import type { KeysUnavailableError } from "./documents.ts";
import type { Material, NamedCompany } from "./types.ts";

/** What `GET {endpoint}/requests/{id}/proof` answers. */
export interface ProofPackage {
  v: string;
  company: string;
  op: string;
  statements: readonly string[];
  log?: object | null;
}

interface ProposalTerms {
  revision: number;
  summary: string;
  terms: Record<string, unknown>;
  expires_at: string;
  user_approval_required: boolean;
}

/** An operation's own members, or the view of its request as the company serves it. */
export type Operation = { operation_id: string; result?: { summary?: string } | null } & (
  | (ProposalTerms & { state: string })
  | { proposal: ProposalTerms; projections: { poppy: string | null } }
);

export type ProofOptions = (
  | (NamedCompany & { material?: never })
  | {
      /** Saved documents, or their JSON text. Nothing is fetched. */
      material: Material | string;
      /** Takes the place of the material's own anchor, as `domain` does. */
      issuer?: string;
      domain?: string;
    }
) & {
  /** The agent that the statements must be addressed to. */
  clientId?: string;
  /** What the proof must be about, or its JSON text. */
  operation?: Operation | string;
};

/** The proof is genuine. Whether the operation succeeded is in `final_state`. */
export interface ValidProof {
  valid: true;
  final_state: "succeeded" | "failed" | "cancelled" | "expired" | "unknown" | "revoked";
  revision: number | null;
  approval: "agent_asserted" | "company_channel" | null;
  derived_assurance: string[];
  single_root: "operator";
  custody_declared: unknown;
  logged: false;
  company: string;
  anchor: "issuer";
  key_source: "issuer_metadata_live" | "issuer_metadata_saved";
  profile: "issuer";
  statements: number;
  log_inclusion: "ok" | "absent";
  tree_size?: number;
  live_tree_size?: number;
  consistency?: "ok";
  witnesses?: number;
  operation?: "matches";
}

export interface InvalidProof {
  valid: false;
  /** The code of the first check that failed. */
  error: string;
  /** The position of the statement at fault. */
  seq: number | null;
  /** Present only with the error `no_outcome`. */
  final_state?: "unknown";
  /** An explanation for people, present with `issuer_not_anchored` and `malformed_input`. */
  description?: string;
  /** A document could not be fetched, so the verdict says nothing about the proof. */
  unavailable?: KeysUnavailableError["reason"];
}

export type ProofVerdict = ValidProof | InvalidProof;
