// vxp-relationship/agent: an inbox and a client. It holds the agent's private key, so it is for servers.

export { Agent, createAgent } from "./agent.ts";
export { AgentError } from "./error.ts";
export type { AgentOptions } from "./options.ts";
export type { PollOptions } from "./path.ts";
export type { PersonAgent, PersonWish } from "./person-agent.ts";
export { durableObjectStorage, type ObjectStorage } from "./storage/durable-object.ts";
export { memoryStorage } from "./storage/memory.ts";
export { type PostgresPool, postgresStorage } from "./storage/postgres.ts";
export { type SqliteDatabase, sqliteStorage } from "./storage/sqlite.ts";
export type { Change, Row, Storage } from "./storage/storage.ts";
export type { TickOptions } from "./tick.ts";
export type * from "./types.ts";
