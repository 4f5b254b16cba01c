// Importing this entry registers <vxp-consent> and <vxp-relationships> wherever there is a DOM.

import { ConsentElement } from "./consent-element.ts";
import { RelationshipsElement } from "./relationships-element.ts";
import type { ConsentEventMap } from "./types.ts";

export { loadWasm, WasmLoadError, type WasmSource } from "../shared/wasm.ts";
export { ConsentError } from "./exchange.ts";
export type { ConsentEventMap, ConsentView, Decision, Overview, Revocation } from "./types.ts";
export { DecisionEvent, RevocationEvent } from "./types.ts";
export { ConsentElement, RelationshipsElement };

declare global {
  interface HTMLElementTagNameMap {
    "vxp-consent": ConsentElement;
    "vxp-relationships": RelationshipsElement;
  }
  interface GlobalEventHandlersEventMap extends ConsentEventMap {}
}

if (globalThis.customElements) {
  ConsentElement.define();
  RelationshipsElement.define();
}
