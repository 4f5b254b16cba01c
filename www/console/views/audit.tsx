// The audit trail.

import type { AuditEntry } from "../../../pkg/company/records.ts";
import { useCall } from "../calls.ts";
import { href } from "../location.ts";
import { useNames } from "../names.ts";
import { CustomerLink, Loaded, Page, Time } from "../parts/basics.tsx";
import { Filters, Pager, SPAN, Table, useListQuery, type Filter } from "../parts/table.tsx";
import { DEEDS } from "../words.ts";

const FILTERS: Filter[] = [
  { name: "action", label: "What", choices: Object.entries(DEEDS) },
  { name: "actor", label: "Who, as listed" },
  { name: "customer_id", label: "Customer" },
  ...SPAN,
];
const OUTSIDERS: Record<string, string> = {
  person: "The customer",
  agent: "The customer's agent",
  edge: "The service",
};
/** The view of each kind of subject that has one. */
const VIEWS: Record<string, string> = {
  request: "requests",
  operation: "reviews",
  batch: "batches",
};
const DETAILS: Record<string, string> = {
  person: "for the customer",
  agent: "for the agent",
  company: "for the company",
  replaced: "replaced by a newer approval",
  dry_run: "as a check, with nothing sent",
};

function What({ entry: { action, subject, detail } }: { entry: AuditEntry }) {
  const [kind = ""] = action.split(".");
  const agent = useNames().agent(subject ?? "");
  const isFreeText = kind === "key" || kind === "agent";
  const details = [
    kind === "agent" && agent,
    detail && (isFreeText ? detail : (DETAILS[detail] ?? detail)),
  ].filter(Boolean);
  return (
    <>
      {subject && VIEWS[kind] ? (
        <a href={href([VIEWS[kind], subject])}>{DEEDS[action]}</a>
      ) : (
        DEEDS[action]
      )}
      {details.length > 0 && (
        <>
          : <bdi>{details.join(", ")}</bdi>
        </>
      )}
    </>
  );
}

export function Audit() {
  const keys = useCall("keys", { limit: 100 }).data?.keys;
  function keyName(id: string): string {
    const name = keys?.find((it) => it.key_id === id)?.name;
    return (
      OUTSIDERS[id] ??
      (name
        ? `The key "${name}"`
        : id.startsWith("secret_")
          ? "A deployment key"
          : "A key that is now revoked")
    );
  }
  const who = ({ actor }: AuditEntry) => (
    <>
      <a href={href(["audit"], { actor: actor.name ?? actor.key })}>
        <bdi>{actor.name ?? keyName(actor.key)}</bdi>
      </a>
      {actor.name && (
        <>
          <br />
          <small>{keyName(actor.key)}</small>
        </>
      )}
    </>
  );
  return (
    <Page title="Audit trail" lead="Who changed what. A name is the word of whoever held the key.">
      <Filters of={FILTERS} />
      <Loaded query={useCall("audit", useListQuery(FILTERS))}>
        {({ audit, next }) => (
          <>
            <Table
              rows={audit}
              id={(it) => [it.request_id, it.action, it.subject, audit.indexOf(it)].join()}
              empty="Nothing matches. Changes appear here seconds after they are made."
              columns={{
                What: (it) => <What entry={it} />,
                Who: who,
                Customer: (it) => it.customer_id && <CustomerLink id={it.customer_id} />,
                When: (it) => <Time at={it.at} exact />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
