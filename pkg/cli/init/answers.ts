// What `vxp init` needs to know: from its options, from the person, or by default.

import { basename } from "node:path";
import { createInterface } from "node:readline";
import { core } from "../core.ts";
import { warn } from "../terminal.ts";
import { configOf, type Answers } from "./project.ts";

interface Question {
  prompt: string;
  usual(soFar: Answers): string;
  /** Normalizes what was typed. */
  tidy(typed: string): string;
}

export function urlOf(typed: string): URL | undefined {
  const spelt = typed.includes("://") ? typed : `https://${typed}`;
  return URL.canParse(spelt) ? new URL(spelt) : undefined;
}

const SAMPLE: Answers = {
  name: "Example",
  domain: "example.com",
  issuer: "https://vxp.example.com",
  locale: "en",
};

const QUESTIONS: Record<keyof Answers, Question> = {
  name: {
    prompt: "Your company's name, as customers know it",
    usual: () => basename(process.cwd()).slice(0, 100).trim() || SAMPLE.name,
    tidy: (typed) => typed,
  },
  issuer: {
    prompt: "The public URL of this Worker",
    usual: () => SAMPLE.issuer,
    tidy: (typed) => urlOf(typed)?.href.replace(/\/+$/, "") ?? typed,
  },
  domain: {
    prompt: "The domain that agents start from",
    usual: ({ issuer }) => new URL(issuer).host,
    tidy: (typed) => (urlOf(typed)?.pathname === "/" ? urlOf(typed)!.host : typed),
  },
  locale: {
    prompt: "Your customers' usual language, en or es",
    usual: () => SAMPLE.locale,
    tidy: (typed) => typed.toLowerCase(),
  },
};

/** Adds one answer. Throws if the Worker would refuse the resulting configuration. */
function withAnswer(answers: Answers, name: keyof Answers, typed: string): Answers {
  const { usual, tidy } = QUESTIONS[name];
  const next = { ...answers, [name]: typed.trim() === "" ? usual(answers) : tidy(typed.trim()) };
  if (!["en", "es"].includes(next.locale)) {
    throw new Error("the locale is en or es; the configuration's languages can add others later");
  }
  core().checkProductionConfig(JSON.stringify(configOf(next)));
  return next;
}

const NAMES = Object.keys(QUESTIONS) as (keyof Answers)[];

export function usualAnswers(given: Partial<Answers>): Answers {
  return NAMES.reduce((answers, name) => withAnswer(answers, name, given[name] ?? ""), SAMPLE);
}

/** Asks for each value that was not given, and asks again after an invalid answer. */
export async function askedAnswers(given: Partial<Answers>): Promise<Answers> {
  let answers = usualAnswers(given);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const lines = terminal[Symbol.asyncIterator]();

  async function ask(name: keyof Answers): Promise<Answers> {
    const { prompt, usual } = QUESTIONS[name];
    process.stdout.write(`${prompt} [${usual(answers)}]\n`);
    const { done, value } = await lines.next();
    if (done) throw new Error("nothing was written; to take the defaults, add --yes");
    try {
      return withAnswer(answers, name, value);
    } catch (error) {
      warn((error as Error).message);
      return ask(name);
    }
  }

  try {
    for (const name of NAMES) if (given[name] === undefined) answers = await ask(name);
    return answers;
  } finally {
    terminal.close();
  }
}
