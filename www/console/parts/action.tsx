// A button that changes something. It runs once however often it is clicked, and then the page is read again.

import type { ComponentChildren } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { CallName } from "../../../pkg/console/roles.ts";
import { queries, useMay } from "../calls.ts";
import { problem, type Tone } from "../words.ts";
import { Note } from "./basics.tsx";

/** What came of an action, in words that were made from the server's answer. */
export type Outcome = [tone: Tone, words: string] | undefined;

const outcomes = new EventTarget();
const announce = (outcome: Outcome) =>
  outcomes.dispatchEvent(new CustomEvent("outcome", { detail: outcome }));

/** The latest outcome. It outlives its button, which the new state often takes away. */
export function LatestOutcome() {
  const [outcome, setOutcome] = useState<Outcome>();
  useEffect(() => {
    outcomes.addEventListener("outcome", (event) =>
      setOutcome((event as CustomEvent<Outcome>).detail),
    );
    addEventListener("hashchange", () => setOutcome(undefined));
  }, []);
  return (
    <div class="outcome" aria-live="polite">
      {outcome && (
        <Note tone={outcome[0]}>
          {outcome[1]}{" "}
          <button class="outline" onClick={() => setOutcome(undefined)}>
            Close
          </button>
        </Note>
      )}
    </div>
  );
}

interface Props {
  label: string;
  /** The call that it makes. The button is left out for a role that may not. */
  needs: CallName;
  /** For what cannot be undone: a question that names its object. */
  ask?: string;
  isDangerous?: boolean;
  /** What the question's dialog explains, and any fields. */
  children?: ComponentChildren;
  run(fields: FormData): Promise<Outcome | void>;
}

/** The second click of a double click can land on whatever the first one revealed. */
const isSecondClick = (event: MouseEvent) => event.detail > 1;

export function Action({ label, needs, ask, isDangerous, children, run }: Props) {
  const [isAsking, setAsking] = useState(false);
  const [isBusy, setBusy] = useState(false);
  const [dialog, isRunning, titleId] = [useRef<HTMLDialogElement>(null), useRef(false), useId()];
  useEffect(() => dialog.current?.showModal(), [isAsking]);
  if (!useMay()(needs)) return null;

  async function perform(fields = new FormData()): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setBusy(true);
    announce(undefined);
    const outcome = await run(fields).catch((error: Error): Outcome => ["bad", problem(error)]);
    await queries.invalidateQueries({ predicate: ({ queryKey }) => queryKey[0] !== "health" });
    dialog.current?.close();
    announce(outcome ?? undefined);
    setBusy(false);
    isRunning.current = false;
  }

  const danger = isDangerous ? "danger" : "";
  const ignoreSecondClick = (event: MouseEvent) => isSecondClick(event) && event.preventDefault();
  return (
    <>
      <button
        class={`outline ${danger}`}
        aria-busy={isBusy && !ask}
        onClick={(event) => isSecondClick(event) || (ask ? setAsking(true) : perform())}
      >
        {label}
      </button>
      {isAsking && (
        <dialog ref={dialog} aria-labelledby={titleId} onClose={() => setAsking(false)}>
          <article>
            <form
              onSubmit={(event) => {
                event.preventDefault();
                void perform(new FormData(event.currentTarget));
              }}
            >
              <h2 id={titleId}>{ask}</h2>
              {children}
              <div class="actions">
                <button
                  type="button"
                  class="outline"
                  onClick={(event) => isSecondClick(event) || dialog.current?.close()}
                >
                  Go back
                </button>
                <button class={danger} aria-busy={isBusy} onClick={ignoreSecondClick}>
                  {label}
                </button>
              </div>
            </form>
          </article>
        </dialog>
      )}
    </>
  );
}
