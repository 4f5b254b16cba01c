import type { LinkWithMessages } from "../../pkg/personal/views.ts";
import type { Tools } from "../personal/parts.ts";
import type { Scene } from "./scene.ts";
import type { Step } from "./story.ts";

/** What each of the three actors is drawn from. */
export interface Stage extends Tools {
  scene: Scene;
  step: Step;
  link?: LinkWithMessages;
  /** An event listener for a step of the story. One runs at a time. */
  act(action: (event: Event) => Promise<unknown>): (event: Event) => unknown;
  /** Posts to the demo's server, about the story's relationship. */
  post(path: string, fields?: Record<string, string>): Promise<unknown>;
}

/** The class of the control to press next. */
export const nextIf = (isNext: boolean) => (isNext ? "next" : "");
