// The screens that come before any view, and so before the wasm and the company's wording.

const ENGLISH = {
  lang: "en",
  loading: "Loading…",
  failed: "We could not load this request. Check your connection.",
  unknown: "We could not find that code. Check it, or ask your agent for a new one.",
  retry: "Try again",
};

const SPANISH: typeof ENGLISH = {
  lang: "es",
  loading: "Cargando…",
  failed: "No pudimos cargar esta solicitud. Revisa tu conexión.",
  unknown: "No encontramos ese código. Revísalo o pide uno nuevo a tu agente.",
  retry: "Intentar de nuevo",
};

/** Each text is a slot's default, so that a page can put its own language there. */
export function waitingScreen(state: "loading" | "failed" | "unknown", locale: string): string {
  const words = /^es(?![a-z])/i.test(locale) ? SPANISH : ENGLISH;
  const text = `<slot name="${state}">${words[state]}</slot>`;
  const content = {
    loading: `<div part="spinner"></div><p part="note" role="status">${text}</p>`,
    unknown: `<p role="alert">${text}</p>`,
    failed: `<p role="alert">${text}</p>
      <button part="button retry" name="retry"><slot name="retry">${words.retry}</slot></button>`,
  }[state];
  return `<div part="card" lang="${words.lang}"><div part="notice">${content}</div></div>`;
}
