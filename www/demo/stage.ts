import type { OwnerClient } from "../../examples/agent/page/owner.ts";
import type { Screen } from "../../examples/agent/page/screen.ts";
import type { VerifiedLink } from "../../examples/agent/page/verified.ts";
import type { Scene } from "./scene.ts";
import type { Step } from "./story.ts";

/** What each of the three actors is drawn from. */
export interface Stage {
  scene: Scene;
  step: Step;
  verified?: VerifiedLink;
  owner: OwnerClient;
  screen: Screen;
  /** Posts to the demo's server, about the story's relationship. */
  post(path: string, fields?: Record<string, string>): Promise<unknown>;
}

/** The class of the control to press next. */
export const nextIf = (isNext: boolean) => (isNext ? "next" : "");
