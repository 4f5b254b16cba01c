// The screens that come before any view, and so before the wasm and the company's wording.

import type { ConsentError } from "./exchange.ts";

const ENGLISH = {
  lang: "en",
  loading: "Loading…",
  failed: "We could not load this. Check your connection.",
  unknown: "We could not find that code. Check it, or ask your agent for a new one.",
  signed_out: "You are not signed in. Sign in, then try again.",
  limited: "There have been too many attempts. Wait a few minutes.",
  retry: "Try again",
};

const SPANISH: typeof ENGLISH = {
  lang: "es",
  loading: "Cargando…",
  failed: "No pudimos cargar esto. Revisa tu conexión.",
  unknown: "No encontramos ese código. Revísalo o pide uno nuevo a tu agente.",
  signed_out: "No has iniciado sesión. Iníciala e inténtalo de nuevo.",
  limited: "Hubo demasiados intentos. Espera unos minutos.",
  retry: "Intentar de nuevo",
};

type State = Exclude<keyof typeof ENGLISH, "lang" | "retry">;

const FAILURES = new Map<string, State>([
  ["consent_not_found", "unknown"],
  ["sign_in_required", "signed_out"],
  ["http_401", "signed_out"],
  ["rate_limited", "limited"],
]);

export const failureOf = ({ code }: ConsentError): State => FAILURES.get(code) ?? "failed";

/** Each text is a slot's default, so that a page can put its own language there. */
export function waitingScreen(state: State, locale: string): string {
  const words = /^es(?![a-z])/i.test(locale) ? SPANISH : ENGLISH;
  const slot = (name: State | "retry") => `<slot name="${name}">${words[name]}</slot>`;
  const retry = `<button part="button retry" name="retry">${slot("retry")}</button>`;
  const content =
    state === "loading"
      ? `<div part="spinner"></div><p part="note" role="status">${slot(state)}</p>`
      : `<p role="alert">${slot(state)}</p>${state === "unknown" ? "" : retry}`;
  return `<div part="card" lang="${words.lang}"><div part="notice">${content}</div></div>`;
}
