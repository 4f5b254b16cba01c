// API keys.

import { useState } from "preact/hooks";
import type { Key, Scope } from "../../../pkg/company/records.ts";
import { call, useCall } from "../calls.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Badge, Card, Loaded, Page, Time } from "../parts/basics.tsx";
import { Pager, Table, useListQuery } from "../parts/table.tsx";
import { SCOPES } from "../words.ts";

function Revoke({ of }: { of: Key }) {
  const revoke = () =>
    call("revokeKey", of.key_id).then((key): Outcome => [
      "good",
      `"${key.name}" is revoked. This holds everywhere within 30 seconds.`,
    ]);
  return (
    <Action
      label="Revoke"
      needs="revokeKey"
      isDangerous
      ask={`Revoke the key "${of.name}"?`}
      run={revoke}
    >
      <p>Whatever uses it stops working. This cannot be undone.</p>
    </Action>
  );
}

export function Keys() {
  const [made, setMade] = useState<Key & { key: string }>();

  async function create(fields: FormData): Promise<Outcome> {
    const [scopes, end] = [fields.getAll("scope") as Scope[], String(fields.get("end"))];
    if (scopes.length === 0)
      return ["bad", "No key was made. Choose at least one thing that it may do."];
    setMade(
      await call("createKey", {
        name: String(fields.get("name")).trim(),
        scopes,
        expires_at: end ? new Date(end).toISOString() : undefined,
      }),
    );
    return undefined;
  }

  const add = (
    <Action label="Make a key" needs="createKey" ask="What is the key for?" run={create}>
      <label>
        Name
        <input name="name" required maxLength={100} />
      </label>
      <fieldset>
        <legend>It may</legend>
        {Object.entries(SCOPES).map(([scope, words]) => (
          <label key={scope}>
            <input type="checkbox" name="scope" value={scope} />
            {words}
          </label>
        ))}
      </fieldset>
      <label>
        Ends (optional)
        <input name="end" type="datetime-local" />
      </label>
    </Action>
  );
  return (
    <Page
      title="Keys"
      lead="Give each of your systems a key that can do only what it needs."
      actions={add}
    >
      {made && (
        <Card
          title={`The key "${made.name}"`}
          actions={
            <button class="outline" onClick={() => setMade(undefined)}>
              I have stored it
            </button>
          }
        >
          <label>
            Copy it now. It cannot be shown again.
            <input readOnly value={made.key} onFocus={(event) => event.currentTarget.select()} />
          </label>
        </Card>
      )}
      <Loaded query={useCall("keys", useListQuery([]))}>
        {({ keys, next }) => (
          <>
            <Table
              rows={keys}
              id={(it) => it.key_id}
              empty="No key has been made here. The keys in the deployment's secrets can do everything, and are not listed."
              columns={{
                Name: (it) => it.name,
                May: (it) => (
                  <ul>
                    {it.scopes.map((scope) => (
                      <li key={scope}>{SCOPES[scope]}</li>
                    ))}
                  </ul>
                ),
                "Last used": (it) => (it.last_used_at ? <Time at={it.last_used_at} /> : "Never"),
                Ends: (it) =>
                  it.expires_at ? (
                    <>
                      <Time at={it.expires_at} />{" "}
                      {new Date(it.expires_at) < new Date() && <Badge tone="neutral">Ended</Badge>}
                    </>
                  ) : (
                    "Never"
                  ),
                Change: (it) => <Revoke of={it} />,
              }}
            />
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
