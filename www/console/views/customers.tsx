// Finding a customer by id, phone or email.

import { useQuery } from "@tanstack/preact-query";
import { call, Refusal, useCall } from "../calls.ts";
import { go, usePlace } from "../location.ts";
import { useNames } from "../names.ts";
import { Card, CustomerLink, Loaded, Page, State, Time } from "../parts/basics.tsx";
import { Pager, Table, useListQuery } from "../parts/table.tsx";
import { RELATIONSHIPS } from "../words.ts";

/** What was typed may be an id that looks like a phone, so both are tried. */
async function find(typed: string): Promise<string[]> {
  const spellings = [...new Set([typed, typed.trim()])].filter(
    (id) => id.length <= 128 && /[^.]/.test(id),
  );
  const isKnown = await Promise.all(
    spellings.map(async (id) => (await call("consents", id, { limit: 1 })).consents.length > 0),
  );
  const byId = spellings.filter((_, index) => isKnown[index]);
  const byContact = await call("findCustomers", typed).catch((error: Error) => {
    if (byId.length > 0 || (error instanceof Refusal && error.status === 400))
      return { customer_ids: [] };
    throw error;
  });
  return [...new Set([...byId, ...byContact.customer_ids])];
}

function Found({ typed }: { typed: string }) {
  const empty =
    "Nobody was found. Check the spelling; a customer who never connected an agent is found only by phone or email.";
  return (
    <Card title="Found">
      <Loaded query={useQuery({ queryKey: ["find", typed], queryFn: () => find(typed) })}>
        {(ids) => (
          <Table
            rows={ids}
            id={String}
            empty={empty}
            columns={{ Customer: (id) => <CustomerLink id={id} /> }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Newest() {
  const names = useNames();
  return (
    <Card title="Newest relationships">
      <Loaded query={useCall("listRelationships", useListQuery([]))}>
        {({ relationships, next }) => (
          <>
            <Table
              rows={relationships}
              id={(it) => it.relationship_id}
              empty="No customer has connected an agent yet."
              columns={{
                Customer: (it) => <CustomerLink id={it.customer_id} />,
                Agent: (it) => names.agent(it.client_id),
                State: (it) => <State of={RELATIONSHIPS} is={it.state} />,
                Since: (it) => <Time at={it.created_at} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Customers() {
  const { find: typed } = usePlace().query;
  return (
    <Page title="Customers">
      <form
        key={typed}
        class="filters"
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          go(["customers"], { find: String(new FormData(event.currentTarget).get("find")) });
        }}
      >
        <label class="wide">
          Customer id, phone or email
          <input name="find" defaultValue={typed} autocomplete="off" />
        </label>
        <div class="actions">
          <button>Find</button>
        </div>
      </form>
      {typed?.trim() ? <Found typed={typed} /> : <Newest />}
    </Page>
  );
}
