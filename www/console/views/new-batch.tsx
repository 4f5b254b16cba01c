// A batch from a file: it is read and checked, the customers who can be reached are counted, and then it is sent.

import { useQuery } from "@tanstack/preact-query";
import { useState } from "preact/hooks";
import type { Fault, Row } from "../../../pkg/batch/file.ts";
import { faultsOf, partsOf, requestsOf } from "../../../pkg/batch/parts.ts";
import type { BatchItem } from "../../../pkg/company/records.ts";
import { stringifyExactly } from "../../../pkg/shared/json.ts";
import { call, everyPage } from "../calls.ts";
import { download } from "../download.ts";
import { go } from "../location.ts";
import { useNames } from "../names.ts";
import { Action } from "../parts/action.tsx";
import { Card, Loaded, Note, Page } from "../parts/basics.tsx";
import { Table } from "../parts/table.tsx";
import { count, reason } from "../words.ts";
import { itemsOf } from "./batches.tsx";

const MOST_SHOWN = 100;
const POLL_MS = 500;

interface Checked {
  faults: Fault[];
  rows: (Row & Pick<BatchItem, "error">)[];
}

async function check(file: File, signal: AbortSignal): Promise<Checked> {
  const { readBatchFile } = await import("../../../pkg/batch/file.ts");
  const read = readBatchFile(new Uint8Array(await file.arrayBuffer()));
  const checked: Checked = {
    faults: await faultsOf(read, (batch) => call("checkBatch", batch)),
    rows: [],
  };
  for (const part of checked.faults.length > 0 ? [] : partsOf(read.rows)) {
    const { batch_id } = await call(
      "createBatch",
      { requests: requestsOf(part), dry_run: true },
      { idempotencyKey: crypto.randomUUID() },
    );
    while ((await call("batch", batch_id)).counts.pending > 0) {
      await new Promise((resume) => setTimeout(resume, POLL_MS));
      signal.throwIfAborted();
    }
    const items = await everyPage(itemsOf(batch_id));
    checked.rows.push(...part.map((row, index) => ({ ...row, error: items[index]?.error })));
  }
  return checked;
}

/** The key is made of the rows and the date, so a second tab or a lost answer sends nothing twice. */
async function send(rows: Row[]): Promise<void> {
  const bytes = new TextEncoder().encode(stringifyExactly(requestsOf(rows)));
  const digest = new BigUint64Array(await crypto.subtle.digest("SHA-256", bytes)).join("-");
  const ids: string[] = [];
  for (const [index, part] of partsOf(rows).entries()) {
    const idempotencyKey = `console ${new Date().toISOString().slice(0, 10)} ${digest} ${index}`;
    ids.push(
      (await call("createBatch", { requests: requestsOf(part) }, { idempotencyKey })).batch_id,
    );
  }
  go(ids.length === 1 ? ["batches", ...ids] : ["batches"]);
}

function Findings({ name, checked: { faults, rows } }: { name: string; checked: Checked }) {
  const names = useNames();
  if (faults.length > 0) {
    return (
      <Card title="Mend these lines">
        <Note tone="bad">
          The file has {count(faults.length, "mistake")}, so nothing was sent. Mend it, and choose
          it again.
        </Note>
        <Table
          rows={faults.slice(0, MOST_SHOWN)}
          id={(it) => String(it.line)}
          empty=""
          columns={{ Line: (it) => it.line, Mistake: (it) => it.description }}
        />
      </Card>
    );
  }
  const unreachable = rows.filter((it) => it.error);
  const [reachable, first] = [rows.length - unreachable.length, rows[0]?.request];
  const sample = first && (
    <>
      <p>
        The first is "{names.action(first.action)}" to <bdi>{first.target.customer_id}</bdi>:
      </p>
      {first.summary && <blockquote dir="auto">{first.summary}</blockquote>}
    </>
  );
  const button = reachable > 0 && (
    <Action
      label={`Send ${count(reachable, "request")}`}
      needs="createBatch"
      ask={`Send the requests of ${name}?`}
      run={() => send(rows)}
    >
      {sample}
      <p>
        They count against each customer's daily limit. The same file is sent only once in a day.
      </p>
    </Action>
  );
  return (
    <Card
      title={`${reachable.toLocaleString()} of ${count(rows.length, "customer")} can be reached`}
      actions={button}
    >
      {sample}
      <Table
        rows={unreachable.slice(0, MOST_SHOWN)}
        id={(it) => String(it.line)}
        empty="Nobody is out of reach."
        columns={{
          Line: (it) => it.line,
          Customer: (it) => it.request.target.customer_id,
          "Why not": (it) => reason(it.error ?? ""),
        }}
      />
      {unreachable.length > MOST_SHOWN && (
        <p>
          The result that you can download after sending has the other{" "}
          {unreachable.length - MOST_SHOWN}.
        </p>
      )}
    </Card>
  );
}

function Upload({ file, id }: { file: File; id: string }) {
  const query = useQuery({
    queryKey: ["upload", id],
    queryFn: ({ signal }) => check(file, signal),
    staleTime: "static",
  });
  return (
    <Loaded query={query}>{(checked) => <Findings name={file.name} checked={checked} />}</Loaded>
  );
}

export function NewBatch() {
  const names = useNames();
  const [upload, setUpload] = useState<{ file: File; id: string }>();
  const example = `customer_id,action,target_id,summary\r\nC-1,${names.actions.find((it) => it.kind !== "proposal")?.id},ORDER-1,What the person reads\r\n`;

  function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    const file = input.files?.[0];
    if (file) setUpload({ file, id: crypto.randomUUID() });
  }

  return (
    <Page title="New batch" lead="Nothing is sent until you have seen who can be reached.">
      <Card
        title="Choose a file"
        actions={
          <button class="outline" onClick={() => download("example.csv", "text/csv", example)}>
            Download an example
          </button>
        }
      >
        <label>
          A CSV file with the columns customer_id, action, target_id and summary
          {/* Emptying it lets the same file be chosen again once it is mended. */}
          <input
            type="file"
            accept=".csv,.tsv,.txt,.jsonl"
            onClick={(event) => (event.currentTarget.value = "")}
            onChange={choose}
          />
        </label>
        <details>
          <summary>What to write as the action</summary>
          <Table
            rows={names.actions}
            id={(it) => it.id}
            empty=""
            columns={{ To: (it) => names.action(it.id), Write: (it) => <code>{it.id}</code> }}
          />
        </details>
      </Card>
      {upload && <Upload key={upload.id} {...upload} />}
    </Page>
  );
}
