// `vxp catalog`: the texts of the person's screens, to translate or to reword.

import { parseArgs } from "node:util";

import { Exit, UsageError, type Command } from "./command.ts";
import { core } from "./core.ts";
import { about, CONFIG, readText } from "./files.ts";
import { printJson } from "./terminal.ts";

function pluralCategories(tag: string): string[] {
  try {
    return new Intl.PluralRules(tag).resolvedOptions().pluralCategories;
  } catch {
    throw new UsageError(`${tag} is not a language tag such as it or zh-Hant`);
  }
}

export const catalog: Command = {
  summary: "Print a language's texts, to translate or reword them",
  help: `Usage: vxp catalog LANGUAGE [CONFIG] [--missing]

Prints JSON to put under languages.LANGUAGE in CONFIG (${CONFIG}). A text that
the language lacks is in English, and --missing prints only those. Keep each
{placeholder} as it is.

English, Spanish, Portuguese, French and German are built in. All but English are
model-translated.`,

  async run(args) {
    const options = { missing: { type: "boolean" } } as const;
    const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
    const [tag, file = CONFIG, extra] = positionals;
    if (!tag || extra) throw new UsageError("name one language, and at most one file");
    const [plurals, config] = [pluralCategories(tag), readText(file)];
    const texts = about(file, () => core().catalog(config, tag, plurals, values.missing ?? false));
    printJson(JSON.parse(texts));
    return Exit.done;
  },
};
