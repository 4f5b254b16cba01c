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
import {
  reportFailure,
  reportLoneOperation,
  reportLookalike,
  reportUnchecked,
} from "./failures.ts";
import { reportMessage } from "./messages.ts";
import { reportProof } from "./proof.ts";
import { recognise, type Found, type JsonDocument, type Message } from "./recognise.ts";
import { InputError, type Report } from "./report.ts";
import { asObject, payloadOf } from "./values.ts";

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
const ALONE: Partial<Record<Found["kind"], string>> = {
  request: "It stands alone: its agreement is not among these documents.",
  receipt: "It stands alone: the question that it answers is not among these documents.",
  proof: "It stands alone: its operation is not among these documents.",
};
const SAVED_KEYS = "That the saved keys are the company's, or that it still stands by them.";

function verifyMessage({ kind, jws, entry }: Message, options: VerifyOptions, held?: Message) {
  if (kind === "agreement") return verifyAgreement(entry ?? jws, options);
  if (kind === "receipt") return verifyReceipt(jws, options);
  // Pass the agreement without its entry: the entry's state is today's, and the request may predate a
  // revocation.
  return verifyCompanyRequest(jws, { ...options, agreement: held?.jws });
}

/** Finds the agreement of a request, or the request of a receipt, by their ids and nothing else. */
function partnerOf({ kind, jws }: Message, documents: Found[]): Message | undefined {
  const { rel, alert } = payloadOf(jws);
  return documents.find((other): other is Message => {
    if (!("jws" in other)) return false;
    const claims = payloadOf(other.jws);
    if (claims.rel !== rel) return false;
    if (kind === "request") return other.kind === "agreement";
    return kind === "receipt" && asObject(claims.content).alert_id === alert;
  });
}

/** A request is verified with its agreement. A receipt is not with its question, so that is done here. */
async function partnerClaims({ kind }: Message, inspection: Inspection, held?: Message) {
  if (!held) return undefined;
  const isForged =
    kind === "receipt" && (await inspectMessage(held, inspection)).status === "invalid";
  return isForged ? undefined : payloadOf(held.jws);
}

async function inspectMessage(
  message: Message,
  inspection: Inspection,
  held?: Message,
): Promise<Report> {
  const { iss, iat } = payloadOf(message.jws);
  const options = {
    ...companyOf(inspection.company, inspection.keys, iss),
    clientId: inspection.clientId || skipAudienceCheck,
    now: inspection.now,
  } as const;
  const partner = await partnerClaims(message, inspection, held);
  const verdict = await verifyMessage(message, options, held);
  if (verdict.valid) return reportMessage(message, verdict.claims, verdict, partner);
  // A request lives an hour and is read long after, so say whether age is its only fault.
  const isPast = typeof iat === "number" && iat >= 0 && iat < Date.now() / 1000;
  if (!EXPIRIES.includes(verdict.error) || !isPast) return reportFailure(message.kind, verdict);
  const atIssue = await verifyMessage(message, { ...options, now: iat }, held);
  return atIssue.valid
    ? reportMessage(message, atIssue.claims, verdict, partner)
    : reportFailure(message.kind, atIssue);
}

async function inspectProof(proof: JsonDocument, inspection: Inspection, operation?: JsonDocument) {
  const { jwks, ...company } = companyOf(inspection.company, inspection.keys, proof.value.company);
  if (jwks) throw new InputError("keys", "A proof needs saved material (“docs”), not one key set.");
  const clientId = inspection.clientId || undefined;
  const verdict = await verifyProof(proof.text, {
    ...company,
    clientId,
    operation: operation?.text,
  });
  return reportProof(proof.value, verdict, operation?.value);
}

const isAbout = (proof: Found, { value }: JsonDocument) =>
  proof.kind === "proof" && value.operation_id === proof.value.op;

async function inspectFound(
  found: Found,
  inspection: Inspection,
  all: ReturnType<typeof recognise>,
): Promise<Report> {
  if (found.kind === "lookalike") return reportLookalike(found);
  const alone = (report: Report) =>
    report.status === "invalid" ? report : { ...report, alone: ALONE[found.kind] };
  try {
    if (found.kind !== "proof") {
      const partner = partnerOf(found, all.documents);
      const report = await inspectMessage(found, inspection, partner);
      return partner ? report : alone(report);
    }
    // Each copy of the operation is compared, so that an altered one cannot hide behind the first.
    let report: Report | undefined;
    for (const operation of all.operations.filter((it) => isAbout(found, it))) {
      report = await inspectProof(found, inspection, operation);
      if (report.status !== "valid") break;
    }
    return report ?? alone(await inspectProof(found, inspection));
  } catch (error) {
    if (!(error instanceof KeysUnavailableError)) throw error;
    return reportUnchecked(found.kind, { error: error.code, description: error.message });
  }
}

/** @throws {InputError} */
export async function inspect(inspection: Inspection): Promise<Report[]> {
  const all = recognise(inspection.text);
  const reports = all.documents.map(async (found) => {
    const report = await inspectFound(found, inspection, all);
    const onSavedKeys = inspection.keys !== undefined && report.leavesOpen.length > 0;
    return onSavedKeys ? { ...report, leavesOpen: [...report.leavesOpen, SAVED_KEYS] } : report;
  });
  const unproven = all.operations.filter(
    (it) => !all.documents.some((proof) => isAbout(proof, it)),
  );
  return [...(await Promise.all(reports)), ...unproven.map(reportLoneOperation)];
}

/** The text of saved material that `inspect` can later take as its `keys` for this text. */
export async function materialFor({ text, company }: Inspection): Promise<string> {
  const { documents } = recognise(text);
  const [claimed] = documents.flatMap((it) =>
    it.kind === "proof" ? [it.value.company] : "jws" in it ? [payloadOf(it.jws).iss] : [],
  );
  const proofs = documents.flatMap((it) => (it.kind === "proof" ? [it.text] : []));
  const named = companyOf(company, undefined, claimed) as NamedCompany;
  return `${JSON.stringify(await fetchMaterial(named, proofs), null, 2)}\n`;
}
