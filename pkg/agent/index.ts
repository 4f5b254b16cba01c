// vxp-relationship/agent: an inbox and a client. It holds the agent's private key, so it is for servers.

export { Agent, createAgent } from "./agent.ts";
export { AgentError } from "./error.ts";
export type { AgentOptions } from "./options.ts";
export type { PollOptions } from "./path.ts";
export { durableObjectStorage, type ObjectStorage } from "./storage/durable-object.ts";
export { memoryStorage } from "./storage/memory.ts";
export { type SqliteDatabase, sqliteStorage } from "./storage/sqlite.ts";
export type { Change, Storage } from "./storage/storage.ts";
export type * from "./types.ts";
