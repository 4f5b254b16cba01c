// The company's own wordings, and agents' names, in place of ids.

import { useCall } from "./calls.ts";
import { plain } from "./words.ts";

type Worded = { id: string; wording: Record<string, string | undefined> };

export function useNames() {
  const config = useCall("configuration").data;
  const agents = useCall("agents", { limit: 500 }).data?.agents ?? [];
  const actions = config?.actions ?? [];

  /** The console is in English, so an English wording comes first. */
  function wordingOf(among: Worded[] | undefined, id: string): string {
    const wording = among?.find((it) => it.id === id)?.wording;
    return wording?.en ?? wording?.[config?.locale ?? ""] ?? plain(id);
  }

  return {
    issuer: config?.issuer,
    actions,
    agents,
    action: (id: string) => wordingOf(actions, id),
    capability: (id: string) => wordingOf(config?.capabilities, id),
    option: (action: string, id: string) =>
      wordingOf(actions.find((it) => it.id === action)?.options, id),

    /** An agent names itself, so its host always stands beside that name. */
    agent(clientId: string): string {
      const host = URL.parse(clientId)?.host ?? clientId;
      const name = agents
        .find((it) => it.client_id === clientId)
        ?.name?.replaceAll(/\p{Bidi_Control}/gu, "");
      return name ? `${name} (${host})` : host;
    },
  };
}

export type Names = ReturnType<typeof useNames>;
