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

// The element's controls are not the form's own. Post them too, so that a page in another language, or
// one that asks to try again, has the person's choices.
addEventListener("formdata", ({ target, formData }) => {
  const card = (target as Element).querySelector("vxp-consent")?.shadowRoot?.querySelector("form");
  for (const [name, value] of card ? new FormData(card) : []) formData.append(name, value);
});
