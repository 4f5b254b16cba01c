// What a person is shown, what they decide, and the evidence of it.

import type { Members } from "./schema.ts";
import * as is from "./schema.ts";

const { about, boolean, choice, integer, list, nullable, object, ref, string, time } = is;

const positive = { ...integer, minimum: 1 };

export const consent: Members = {
  ConsentView: about(
    "What `<vxp-consent>` renders, in finished sentences. Pass it on unchanged.",
    object({
      view_id: string,
      status: choice("pending", "expired", "decided", "wrong_account"),
      locale: string,
      company: string,
      title: string,
      message: string,
      prompt: nullable(about("Only while pending.", is.anyObject)),
    }),
  ),
  Overview: about(
    "What `<vxp-relationships>` renders, in finished sentences. Pass it on unchanged.",
    {
      ...object({ locale: string, title: string, message: string, agents: list(is.anyObject) }),
      additionalProperties: true,
    },
  ),
  Evidence: about("How you authenticated the person. Other members are kept, up to 2 KB in all.", {
    ...object({ method: is.text(100) }),
    additionalProperties: true,
  }),
  NewDecision: is.exactly(
    { customer_id: is.text(128), evidence: ref("Evidence"), approved: boolean },
    {
      relationship: about(
        "All of it, none, or less. An approval needs it if the agent asked for a relationship.",
        is.either(
          boolean,
          is.exactly(
            {},
            {
              actions: list(string),
              limits: is.exactly({}, { max_per_day: positive, duration_seconds: positive }),
            },
          ),
        ),
      ),
      view_id: about("That of the view that the person saw.", string),
      replace: about(
        "Once redeemed, the relationship ends the earlier ones of the same agent and `sub`.",
        boolean,
      ),
    },
  ),
  Terms: object({
    actions: list(string),
    limits: object({ max_per_day: integer, duration_seconds: integer }),
  }),
  Decision: object({
    approved: boolean,
    relationship: about("What was granted, or false.", is.either(ref("Terms"), boolean)),
    delegation_id: nullable(string),
  }),
  Permissions: object(
    {
      capabilities: list(
        object({ actions: list(string), identifier: string, max_total_clp: nullable(integer) }),
      ),
      relationship: nullable(ref("Terms")),
    },
    { scope: about("Only for a Poppy sign-in.", string) },
  ),
  ConsentEvidence: object({
    customer_id: string,
    client_id: string,
    delegation_id: nullable(string),
    asked_at: time,
    decided_at: time,
    asked: ref("Permissions"),
    shown: ref("ConsentView"),
    view_confirmed: about("Whether the decision named that view by its `view_id`.", boolean),
    approved: boolean,
    granted: nullable(ref("Permissions")),
    evidence: ref("Evidence"),
  }),
};
