// The terms of an operation, exactly as they were offered, beside what the company's system shows.

import type { Operation } from "../../../pkg/company/records.ts";
import { stringifyExactly } from "../../../pkg/shared/json.ts";
import { Badge } from "../parts/basics.tsx";
import { Table } from "../parts/table.tsx";
import { plain } from "../words.ts";

/** The edge adds it to the terms, so that their digest reveals nothing. It means nothing to a person. */
const SALT = "vxp_salt";

export const valueText = (value: unknown) =>
  typeof value === "string" ? value : stringifyExactly(value);

export function Terms({ operation: { proposal, observed } }: { operation: Operation }) {
  const terms = Object.entries(proposal.terms).filter(([name]) => name !== SALT);

  function readBack([name, value]: [string, unknown]) {
    if (!observed || !Object.hasOwn(observed, name)) return <i>Not reported</i>;
    const isSame = stringifyExactly(observed[name]) === stringifyExactly(value);
    return (
      <>
        <bdi>{valueText(observed[name])}</bdi>{" "}
        <Badge tone={isSame ? "good" : "bad"}>{isSame ? "Same" : "Differs"}</Badge>
      </>
    );
  }

  return (
    <>
      <blockquote dir="auto">{proposal.summary}</blockquote>
      <Table
        rows={terms}
        id={([name]) => name}
        empty="There are no other terms."
        columns={{
          Term: ([name]) => plain(name),
          [proposal.state === "accepted" ? "Approved" : "Offered"]: ([, value]) => valueText(value),
          ...(observed && { "Your system shows": readBack }),
        }}
      />
    </>
  );
}
