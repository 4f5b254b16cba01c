// The company's backend, as docs/company/backend.md describes it.

import { Webhook } from "standardwebhooks";
import { eventually } from "./eventually.js";
import { serve } from "./server.js";
import { loanOf } from "./setup.js";

const hasAll = (data, members) =>
  Object.entries(members).every(([name, value]) => data[name] === value);

export async function startBackend(secret) {
  const backend = {
    /** The posts whose signature held: `{id, type, timestamp, data, url, text, headers}`. */
    posts: [],

    /** By `type`: `(data, post)` gives a Response or a JSON body. Other types get `{}`. */
    on: {
      "customers.find": () => ({ customer_ids: [] }),
      "resource.describe": ({ customer_id, identifier }) => ({
        description: identifier === loanOf(customer_id) ? "Middlemarch, due on Friday" : null,
      }),
    },

    /** The posts of this type whose `data` has these members. */
    received: (type, members = {}) =>
      backend.posts.filter((post) => post.type === type && hasAll(post.data, members)),

    /** Waits for the first such post, and gives its `data`. */
    next: (type, members) => eventually(() => backend.received(type, members)[0]?.data),

    async handle(request) {
      const [text, headers] = [await request.text(), Object.fromEntries(request.headers)];
      let post;
      try {
        post = {
          id: headers["webhook-id"],
          ...new Webhook(secret).verify(text, headers),
          url: request.url,
          text,
          headers,
        };
      } catch (error) {
        return new Response(error.message, { status: 401 });
      }
      backend.posts.push(post);
      const answer = await backend.on[post.type]?.(post.data, post);
      return answer instanceof Response ? answer : Response.json(answer ?? {});
    },
  };
  const { url, close } = await serve(backend.handle);
  return Object.assign(backend, { url: `${url}/vxp/backend`, close });
}
