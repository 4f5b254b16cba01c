// Shorthand for JSON Schema.

export type Schema = Record<string, unknown>;
export type Members = Record<string, Schema>;

export const string = { type: "string" };
export const integer = { type: "integer" };
export const boolean = { type: "boolean" };
export const time = { type: "string", format: "date-time" };
export const url = { type: "string", format: "uri" };
export const anyObject = { type: "object", additionalProperties: true };
export const anyJson = {};

export const text = (maxLength: number): Schema => ({ ...string, minLength: 1, maxLength });
export const choice = (...values: string[]): Schema => ({ ...string, enum: values });
export const list = (items: Schema): Schema => ({ type: "array", items });
export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });
export const either = (...oneOf: Schema[]): Schema => ({ oneOf });
export const about = (description: string, schema: Schema): Schema => ({ description, ...schema });

export function nullable(schema: Schema): Schema {
  if (!schema.type) return either(schema, { type: "null" });
  const values = Array.isArray(schema.enum) && { enum: [...schema.enum, null] };
  return { ...schema, type: [schema.type, "null"], ...values };
}

export function object(required: Members, optional: Members = {}): Schema {
  const names = Object.keys(required);
  return {
    type: "object",
    ...(names.length > 0 && { required: names }),
    properties: { ...required, ...optional },
  };
}

/** For what the edge reads strictly: it refuses an unknown member. */
export function exactly(required: Members, optional?: Members): Schema {
  return { ...object(required, optional), additionalProperties: false };
}

export const jsonBody = (schema: Schema): Schema => ({
  content: { "application/json": { schema } },
});
