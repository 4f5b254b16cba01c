// The screens that come before any view, and so before the wasm and the company's wording.

import type { ConsentError } from "./exchange.ts";
import { type Texts, textsFor } from "./texts.ts";

/** `unchanged`: the person made a choice, and turned out to be signed out. */
export type Waiting = Exclude<keyof Texts, "retry" | "sign_in" | "continue">;

const FAILURES = new Map<string, Waiting>([
  ["consent_not_found", "unknown"],
  ["sign_in_required", "signed_out"],
  ["http_401", "signed_out"],
  ["rate_limited", "limited"],
]);

export const failureOf = ({ code }: ConsentError): Waiting => FAILURES.get(code) ?? "failed";

/** Each text is a slot's default, so that a page can put its own language there. */
export function waitingScreen(state: Waiting, locale: string, takesCode: boolean): string {
  const [language, texts] = textsFor(locale);
  const slot = (name: keyof Texts) => `<slot name="${name}">${texts[name]}</slot>`;
  const alert = (...names: Waiting[]) => `<p role="alert">${names.map(slot).join(" ")}</p>`;
  const retry = `<button part="button retry" name="retry">${slot("retry")}</button>`;
  const signIn = `<a part="link sign-in">${slot("sign_in")}</a>${retry}`;
  const askForCode = `<label part="title" for="code">${slot("user_code")}</label>
    <input part="field" id="code" name="user_code" placeholder="BCDF-GHJK" dir="ltr" required
      autocomplete="off" autocapitalize="characters" spellcheck="false">
    <button part="button">${slot("continue")}</button>`;
  const content = {
    loading: `<div part="spinner"></div><p part="note" role="status">${slot("loading")}</p>`,
    user_code: askForCode,
    unknown: alert("unknown") + (takesCode ? askForCode : ""),
    signed_out: alert("signed_out") + signIn,
    unchanged: alert("unchanged", "signed_out") + signIn,
    failed: alert("failed") + retry,
    limited: alert("limited") + retry,
  }[state];
  return `<div part="card" lang="${language}" dir="auto"><div part="notice">${content}</div></div>`;
}
