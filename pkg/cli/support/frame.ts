// What the support commands share: their options, paging, and how a refusal ends.

import { parseArgs, type ParseArgsConfig } from "node:util";
import { CompanyApiError, type CompanyClient, type PageOptions } from "../../company/client.ts";
import type { Page } from "../../company/records.ts";
import { Exit, UsageError, type Command, type ExitCode } from "../command.ts";
import { print, printJson, warn } from "../terminal.ts";
import { connect, CONNECTION_HELP, CONNECTION_OPTIONS, type Connection } from "./connection.ts";

export interface Call<Values> {
  client: CompanyClient;
  /** The one argument, as an id that the edge made. Those have no white space, so it is trimmed. */
  id: string;
  /** The one argument, as a customer's id. "C-17" and "C-17 " can be two customers. */
  customerId(): string;
  /** The one argument, untouched. */
  typed: string;
  /** Every argument, for a command that takes several. */
  all: string[];
  values: Values;
  /** Prints `lines`, or under --json `value`. */
  show(value: unknown, lines: string[]): void;
}

type Options = NonNullable<ParseArgsConfig["options"]>;
type ValuesOf<O extends Options> = ReturnType<typeof parseArgs<{ options: O }>>["values"];

interface SupportCommand<O extends Options> {
  summary: string;
  help: string;
  /** What the argument is, to complete "name one…". Without it, the command takes no argument. */
  argument?: string;
  takesSeveral?: boolean;
  options?: O;
  run(call: Call<ValuesOf<O>>): Promise<ExitCode | void>;
}

function asTyped(id: string): string {
  if (id !== id.trim()) warn(`The id "${id}" is taken as typed, with its white space.`);
  return id;
}

export function supportCommand<const O extends Options>(command: SupportCommand<O>): Command {
  const options: Options = { ...CONNECTION_OPTIONS, json: { type: "boolean" }, ...command.options };
  return {
    summary: command.summary,
    help: `${command.help}\n${CONNECTION_HELP}`,
    async run(args) {
      const { argument } = command;
      const { values, positionals } = parseArgs({ args, options, allowPositionals: !!argument });
      const [typed = "", ...more] = positionals;
      const id = typed.trim();
      const customerId = () => asTyped(typed);
      if (argument && (!id || (more.length > 0 && !command.takesSeveral)))
        throw new UsageError(`name one ${argument}`);
      const client = connect(values as Connection);
      const show = (value: unknown, lines: string[]) =>
        values.json ? printJson(value) : lines.forEach((line) => print(line));
      try {
        const call = {
          client,
          id,
          customerId,
          typed,
          all: positionals,
          values: values as ValuesOf<O>,
          show,
        };
        return (await command.run(call)) ?? Exit.done;
      } catch (error) {
        if (!(error instanceof CompanyApiError) || error.status >= 500) throw error;
        warn(error.message);
        return Exit.refused;
      }
    },
  };
}

export async function everyPage<Name extends string, Item>(
  name: Name,
  page: (query: PageOptions) => Promise<Page<Name, Item>>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const answer = await page({ cursor });
    items.push(...answer[name]);
    cursor = answer.next ?? undefined;
  } while (cursor !== undefined);
  return items;
}
