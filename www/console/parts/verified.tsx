// Receipts and proofs, checked in this browser against the keys that the issuer publishes.

import { useQuery } from "@tanstack/preact-query";
import type { Operation, OutboxRecord } from "../../../pkg/company/records.ts";
import { call } from "../calls.ts";
import { useNames } from "../names.ts";
import { count, plain } from "../words.ts";
import { Badge } from "./basics.tsx";

interface Finding {
  isValid: boolean;
  words: string;
}

async function verifier() {
  const module = await import("../../../pkg/verify/index.ts");
  await module.loadWasm(new URL("_vxp/assets/web.wasm", location.href));
  return module;
}

function Verdict({
  subject,
  check,
}: {
  subject: unknown[];
  check: (issuer: string) => Promise<Finding>;
}) {
  const { issuer } = useNames();
  const { data, error } = useQuery({
    queryKey: ["verdict", ...subject],
    queryFn: () => check(issuer ?? ""),
    enabled: Boolean(issuer),
  });
  if (error)
    return (
      <Badge tone="waiting">
        Not checked: the public keys could not be read. Reload to try again
      </Badge>
    );
  return data ? (
    <Badge tone={data.isValid ? "good" : "bad"}>{data.words}</Badge>
  ) : (
    <Badge tone="neutral">Checking…</Badge>
  );
}

export function ReceiptVerdict({ record }: { record: OutboxRecord }) {
  async function check(issuer: string): Promise<Finding> {
    const { question, content, client_id, relationship_id } = record;
    const expected = {
      alert_id: content.alert_id ?? "",
      decision: question?.decision ?? "",
      rel: relationship_id,
    };
    const verdict = await (
      await verifier()
    ).verifyReceipt(question?.receipt ?? "", { issuer, clientId: client_id, expected });
    return {
      isValid: verdict.valid,
      words: verdict.valid
        ? "Receipt verified in this browser"
        : `Receipt not valid: ${plain(verdict.error)}`,
    };
  }
  return <Verdict subject={[record.question?.receipt]} check={check} />;
}

export function ProofVerdict({ operation }: { operation: Operation }) {
  async function check(issuer: string): Promise<Finding> {
    const proof = await call("proof", operation.operation_id);
    const verdict = await (
      await verifier()
    ).verifyProof(proof, { issuer, clientId: operation.client_id, operation });
    if (verdict.valid)
      return {
        isValid: true,
        words: `Proof verified in this browser: ${count(verdict.statements, "signed statement")}`,
      };
    if (verdict.unavailable) throw new Error(verdict.unavailable);
    return { isValid: false, words: `Proof not valid: ${plain(verdict.error)}` };
  }
  return <Verdict subject={[operation.operation_id, operation.state]} check={check} />;
}
