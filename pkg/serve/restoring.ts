// The Worker through which `vxp serve` brings restored data up to date, before it opens its port.

type Objects = DurableObjectNamespace<Rpc.DurableObjectBranded & { ringNow(): void }>;
/** Beside the edge, each class of object is bound under its own name. */
type Env = { EDGE: Fetcher } & Record<string, Objects>;

export default {
  async fetch(request, env) {
    if (new URL(request.url).pathname !== "/wake") return env.EDGE.fetch(request);
    for (const { className, id } of await request.json<{ className: string; id: string }[]>()) {
      const objects = env[className];
      await objects?.get(objects.idFromString(id)).ringNow();
    }
    return new Response(null, { status: 204 });
  },
} satisfies ExportedHandler<Env>;
