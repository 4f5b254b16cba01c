// Puts the elements' own HTML on the page. Whoever made that HTML has escaped every text from others.

interface Policy {
  createHTML(html: string): string;
}

const { trustedTypes } = globalThis as {
  trustedTypes?: { createPolicy(name: string, rules: Policy): Policy };
};

let policy: Policy | undefined;

/** A page may restrict the names of policies without requiring any, and then a string will do. */
function createPolicy(): Policy {
  const rules = { createHTML: (html: string) => html };
  try {
    return trustedTypes?.createPolicy("vxp-relationship", rules) ?? rules;
  } catch {
    return rules;
  }
}

export function setMarkup(element: Element, html: string): void {
  policy ??= createPolicy();
  element.innerHTML = policy.createHTML(html);
}
