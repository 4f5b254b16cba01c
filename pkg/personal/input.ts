// What the owner's routes take.

import type { Context } from "hono";
import { AgentError } from "vxp-relationship/agent";
import { z } from "zod";

export function checked<Schema extends z.ZodType>(schema: Schema, value: unknown) {
  const { data, error } = schema.safeParse(value);
  if (!error) return data;
  const faults = error.issues.map((it) => `${it.path.join(".") || "the body"}: ${it.message}`);
  throw new AgentError(400, "invalid_request", faults.join("; "));
}

/** The request's JSON. Members that `shape` does not name pass unchecked. */
export async function bodyOf<Shape extends z.ZodRawShape>(c: Context, shape: Shape) {
  const body = await c.req.json().catch(() => null);
  return checked(z.looseObject(shape), body) as z.output<z.ZodObject<Shape>>;
}
