// What the console's page can ask for: the client's own methods, and two that the server fills in.

import type { CompanyClient } from "../company/client.ts";
import type { AuditEntry } from "../company/records.ts";
import type { Review } from "../generated/api.ts";
import type { CallName, Staff } from "./roles.ts";

function ownCalls(client: CompanyClient, staff: Staff) {
  return {
    /** The proof names the reviewer's role, so that cannot be the browser's word. */
    review: (operationId: string, { decision, terms_digest }: Omit<Review, "role">) =>
      client.review(operationId, { decision, terms_digest, role: staff.role }),

    /** Who reviewed or settled an operation. It is all that the other roles see of the audit trail. */
    async decisionsOn(operationId: string): Promise<AuditEntry[]> {
      const { customer_id } = await client.operation(operationId);
      const { audit } = await client.audit({ customer_id, limit: 500 });
      return audit.filter(({ subject }) => subject === operationId);
    },
  };
}

type OwnCalls = ReturnType<typeof ownCalls>;
export type Calls = OwnCalls & Pick<CompanyClient, Exclude<CallName, keyof OwnCalls>>;

export function makeCall(
  client: CompanyClient,
  staff: Staff,
  name: CallName,
  args: unknown[],
): Promise<unknown> {
  const named = client.as(`${staff.name} (${staff.role})`);
  const own = ownCalls(named, staff);
  const [target, method] =
    name === "review" || name === "decisionsOn" ? [own, own[name]] : [named, named[name]];
  return Reflect.apply(method, target, args);
}
