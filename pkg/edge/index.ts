// The Worker's handler and object classes. They hand every call to the Rust build.

import { DurableObject } from "cloudflare:workers";
import { serveAsset, type Assets } from "../shared/assets.ts";
import { callObject, checkConfig, handleRequest, wakeObject } from "../wasm/edge.js";
import { wakeOrRetry } from "./alarm.ts";
import module from "./edge.wasm";
import { inSoundInstance, startInstance } from "./instance.ts";

/** The hosted pages' files. The build supplies this constant. */
declare const HOSTED_ASSETS: Assets;

export interface EdgeHandler {
  fetch(request: Request, env: object, context: ExecutionContext): Promise<Response>;
}

/** The objects run in the same bundle as the handler, and read its configuration from here. */
let configText = "";

/**
 * The Worker's handler. `config` is the configuration file, parsed or as text.
 * A mistake in it throws, naming the field.
 */
export function createEdge(config: object | string): EdgeHandler {
  startInstance(module);
  const text = typeof config === "string" ? config : (JSON.stringify(config) ?? "");
  const issuerPath = checkConfig(text);
  configText = text;

  function asset(request: Request): Response | undefined {
    const [, prefix, name] = /^https?:\/\/[^/]+([^?]*)\/assets\/([^/?]+)/.exec(request.url) ?? [];
    return name && (prefix === issuerPath || prefix === "")
      ? serveAsset(HOSTED_ASSETS, name, request)
      : undefined;
  }

  return {
    fetch: async (request, env, context) =>
      asset(request) ?? inSoundInstance(() => handleRequest(text, env, context, request)),
  };
}

class VxpObject extends DurableObject<object> {
  /** The object's memory. crates/worker/src/platform.rs describes its members. */
  readonly #memory = { waiters: new Map() };

  ask(name: string, message: string): Promise<string> {
    return inSoundInstance(() =>
      callObject(configText, this.env, this.ctx, this.#memory, name, message),
    );
  }

  override alarm(invocation?: AlarmInvocationInfo): Promise<void> {
    return wakeOrRetry(this.ctx.storage, invocation?.isRetry ?? false, () =>
      inSoundInstance(() => wakeObject(configText, this.env, this.ctx, this.#memory)),
    );
  }
}

/** One request for consent. Bind it as `VXP_CONSENT`. */
export class Consent extends VxpObject {}
/** Everything that one customer has granted. Bind it as `VXP_CUSTOMER`. */
export class Customer extends VxpObject {}
/** A shard of the replay and rate records. Bind it as `VXP_GUARD`. */
export class Guard extends VxpObject {}
/** What one person's agent has started before an account is linked. Bind it as `VXP_PARTY`. */
export class Party extends VxpObject {}
