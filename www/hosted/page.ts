// The hosted pages work without this script.

import "../../pkg/consent/index.ts";

const PATIENCE_MS = 10_000;

// A double click would spend a code or a decision, and then show the refusal of the second post.
addEventListener("submit", (event) => {
  const form = event.target as HTMLFormElement;
  if (event.submitter?.hidden) return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  setTimeout(() => (form.ariaBusy = null), PATIENCE_MS);
});
