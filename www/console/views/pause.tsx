// The pause.

import { call, useCall, useMay } from "../calls.ts";
import { href } from "../location.ts";
import { Action, type Outcome } from "../parts/action.tsx";
import { Card, Loaded, Note, Page, Time } from "../parts/basics.tsx";

const setPause = (paused: boolean) => () =>
  call("setPause", paused).then((after): Outcome => [
    "good",
    `The service is ${after.paused ? "paused" : "running"}. This holds everywhere within 30 seconds.`,
  ]);

export function PauseBanner() {
  const since = useCall("pause").data?.since;
  return since ? (
    <Note tone="waiting">
      The service has been <a href={href(["pause"])}>paused</a> since <Time at={since} />. Nothing
      is being sent.
    </Note>
  ) : null;
}

export function Pause() {
  const may = useMay();
  const resume = (
    <Action
      key="resume"
      label="Resume"
      needs="setPause"
      ask="Resume the service?"
      run={setPause(false)}
    >
      <p>Messages that were held, and are still valid, go out.</p>
    </Action>
  );
  const pause = (
    <Action
      key="pause"
      label="Pause"
      needs="setPause"
      isDangerous
      ask="Pause the service for every customer?"
      run={setPause(true)}
    >
      <p>Nothing is sent or carried out until someone resumes it.</p>
    </Action>
  );
  return (
    <Page title="Pause">
      <Loaded query={useCall("pause")}>
        {({ paused }) => (
          <Card
            title={paused ? "The service is paused" : "The service is running"}
            actions={paused ? resume : pause}
          >
            <p>
              During a pause nothing is delivered or carried out, and new requests are refused
              without using up any customer's limit. Questions still expire, and customers can still
              answer and revoke.
            </p>
            {!may("setPause") && <p>Only an admin can change this.</p>}
          </Card>
        )}
      </Loaded>
    </Page>
  );
}
