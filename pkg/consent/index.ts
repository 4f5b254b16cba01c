// Importing this entry registers <vxp-consent> wherever there is a DOM.

import { ConsentElement } from "./element.ts";
import type { ConsentEventMap } from "./types.ts";

export { loadWasm, WasmLoadError, type WasmSource } from "../shared/wasm.ts";
export { ConsentError } from "./exchange.ts";
export { type ConsentEventMap, type ConsentView, type Decision, DecisionEvent } from "./types.ts";
export { ConsentElement };

declare global {
  interface HTMLElementTagNameMap {
    "vxp-consent": ConsentElement;
  }
  interface GlobalEventHandlersEventMap extends ConsentEventMap {}
}

if (globalThis.customElements) ConsentElement.define();
