/** As `clientId`, accepts a message addressed to any agent. For auditors, never for an inbox. */
export const skipAudienceCheck: unique symbol = Symbol("skipAudienceCheck");

export interface JsonWebKeySet {
  keys: readonly object[];
}

/** A company's documents by their URL, each as text or as parsed JSON. */
export interface Material {
  anchor?: { issuer: string };
  docs: Record<string, unknown>;
}

export type NamedCompany = { issuer: string; domain?: never } | { domain: string; issuer?: never };

/** The company that the message must come from, and where its keys are. */
export type Company =
  | (NamedCompany & {
      /** The company's relationship keys, or their JSON text. Nothing is fetched. */
      jwks?: JsonWebKeySet | string;
      material?: never;
    })
  | {
      /** Saved documents, or their JSON text. Nothing is fetched. */
      material: Material | string;
      /** Takes the place of the material's own anchor, as `domain` does. */
      issuer?: string;
      domain?: string;
      jwks?: never;
    };

export type VerifyOptions = Company & {
  /** The agent that the message must be addressed to. */
  clientId: string | typeof skipAudienceCheck;
  /** The agent's pseudonym for the person whom it must be about. */
  subject?: string;
  /** In Unix seconds. The default is the present. */
  now?: number;
};

interface CommonClaims {
  iss: string;
  aud: string;
  sub: string;
  /** The relationship's id. */
  rel: string;
  iat: number;
  jti: string;
}

export interface AgreementClaims extends CommonClaims {
  actions: string[];
  limits: { max_per_day: number };
  exp: number;
}

export interface CompanyRequestClaims extends CommonClaims {
  action: string;
  content: Record<string, unknown>;
  exp: number;
}

export interface ReceiptClaims extends CommonClaims {
  alert: string;
  order_ref?: string | null;
  decision: string;
  answered_at: number;
}

/** An entry of a token response's `relationships[]`. Only `agreement` is signed. */
export interface RelationshipEntry {
  agreement: string;
  relationship_id?: string;
  state?: string;
  actions?: readonly string[];
  limits?: { max_per_day: number };
  expires_at?: string;
}

/** The reply that was sent, and optionally its relationship's id. */
export interface ExpectedAnswer {
  alert_id: string;
  decision: string;
  rel?: string;
}

export type ErrorCode =
  | "malformed_message"
  | "unsupported_algorithm"
  | "wrong_type"
  | "unknown_key"
  | "invalid_signature"
  | "wrong_issuer"
  | "wrong_audience"
  | "wrong_subject"
  | "message_expired"
  | "not_yet_valid"
  | "missing_jti"
  | "unsigned_mismatch"
  | "invalid_agreement"
  | "relationship_mismatch"
  | "relationship_revoked"
  | "relationship_expired"
  | "action_not_authorized"
  | "receipt_mismatch";

/** Valid does not mean unrevoked. Branch on `error`; the wording of `description` may change. */
export type Verdict<Claims> =
  { valid: true; claims: Claims } | { valid: false; error: ErrorCode; description: string };
