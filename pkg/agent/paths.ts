import { native } from "./native.ts";
import { poppy } from "./poppy/path.ts";

export const PATHS = { inbox: native, poppy };
