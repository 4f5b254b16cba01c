// Verifies whatever a text holds, and reports on each document.

import {
  fetchMaterial,
  KeysUnavailableError,
  skipAudienceCheck,
  verifyAgreement,
  verifyCompanyRequest,
  verifyProof,
  verifyReceipt,
  type NamedCompany,
  type VerifyOptions,
} from "vxp-relationship/verify";
import { companyOf } from "./company.ts";
import { reportFailure, reportUnchecked } from "./failures.ts";
import { reportMessage } from "./messages.ts";
import { reportProof } from "./proof.ts";
import { recognise, type JsonDocument, type Message } from "./recognise.ts";
import { InputError, type Report } from "./report.ts";
import { payloadOf } from "./values.ts";

export interface Inspection {
  text: string;
  /** The company's domain or its issuer URL, as typed. */
  company: string;
  /** The text of a key set or of saved material. With it, nothing is fetched. */
  keys?: string;
  clientId?: string;
  /** The time to verify at, in Unix seconds. */
  now?: number;
}

const EXPIRIES = ["message_expired", "relationship_expired"];
const SAVED_KEYS = "That the saved keys are the company's, or that it still stands by them.";

function verifyMessage({ kind, jws, entry }: Message, options: VerifyOptions, held?: Message) {
  if (kind === "agreement") return verifyAgreement(entry ?? jws, options);
  if (kind === "receipt") return verifyReceipt(jws, options);
  // Pass the agreement without its entry: the entry's state is today's, and the request may predate a
  // revocation.
  return verifyCompanyRequest(jws, { ...options, agreement: held?.jws });
}

async function inspectMessage(message: Message, inspection: Inspection, agreements: Message[]) {
  const { iss, iat, rel } = payloadOf(message.jws);
  const options = {
    ...companyOf(inspection.company, inspection.keys, iss),
    clientId: inspection.clientId || skipAudienceCheck,
    now: inspection.now,
  } as const;
  const held = agreements.find(({ jws }) => payloadOf(jws).rel === rel) ?? agreements[0];
  const compared = message.kind === "request" && held !== undefined;
  const verdict = await verifyMessage(message, options, held);
  if (verdict.valid) return reportMessage(message, verdict.claims, verdict, compared);
  // A request lives an hour and is read long after, so say whether age is its only fault.
  const isPast = typeof iat === "number" && iat >= 0 && iat < Date.now() / 1000;
  if (!EXPIRIES.includes(verdict.error) || !isPast) return reportFailure(message.kind, verdict);
  const atIssue = await verifyMessage(message, { ...options, now: iat }, held);
  return atIssue.valid
    ? reportMessage(message, atIssue.claims, verdict, compared)
    : reportFailure(message.kind, atIssue);
}

async function inspectProof(
  proof: JsonDocument,
  inspection: Inspection,
  operations: JsonDocument[],
) {
  const { jwks, ...company } = companyOf(inspection.company, inspection.keys, proof.value.company);
  if (jwks) throw new InputError("keys", "A proof needs saved material (“docs”), not one key set.");
  const operation =
    operations.find(({ value }) => value.operation_id === proof.value.op) ?? operations[0];
  const clientId = inspection.clientId || undefined;
  const verdict = await verifyProof(proof.text, {
    ...company,
    clientId,
    operation: operation?.text,
  });
  return reportProof(proof.value, verdict, operation?.value);
}

/** @throws {InputError} */
export async function inspect(inspection: Inspection): Promise<Report[]> {
  const { documents, operations } = recognise(inspection.text);
  const agreements = documents.filter((found): found is Message => found.kind === "agreement");
  const reports = documents.map(async (found) => {
    try {
      const report = await (found.kind === "proof"
        ? inspectProof(found, inspection, operations)
        : inspectMessage(found, inspection, agreements));
      const onSavedKeys = inspection.keys !== undefined && report.leavesOpen.length > 0;
      return onSavedKeys ? { ...report, leavesOpen: [...report.leavesOpen, SAVED_KEYS] } : report;
    } catch (error) {
      if (!(error instanceof KeysUnavailableError)) throw error;
      return reportUnchecked(found.kind, { error: error.code, description: error.message });
    }
  });
  return Promise.all(reports);
}

/** The text of saved material that `inspect` can later take as its `keys` for this text. */
export async function materialFor({ text, company }: Inspection): Promise<string> {
  const { documents } = recognise(text);
  const [claimed] = documents.map((it) =>
    it.kind === "proof" ? it.value.company : payloadOf(it.jws).iss,
  );
  const proofs = documents.flatMap((it) => (it.kind === "proof" ? [it.text] : []));
  const named = companyOf(company, undefined, claimed) as NamedCompany;
  return `${JSON.stringify(await fetchMaterial(named, proofs), null, 2)}\n`;
}
