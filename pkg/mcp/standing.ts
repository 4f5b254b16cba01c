// Answers that the person gave once for all later questions of one kind. No tool can set one.

import { type Agent, AgentError, type Answer, type Message } from "vxp-relationship/agent";
import type { MessageRef, Question } from "vxp-relationship/agent";
import { plainLine } from "./plain.ts";
import { digestOf, PersonLists } from "./stored.ts";

const MAX_STANDING_ANSWERS = 100;

export interface StandingAnswer {
  /** A digest of what it binds: the issuer, the action, and each option's id and label. */
  id: string;
  issuer: string;
  action: string;
  options: { id: string; label: string }[];
  /** The id of the option to answer with. */
  option: string;
  company: string;
  domain: string;
  title: string | null;
  /** In Unix seconds. */
  created_at: number;
}

const isFixedQuestion = (message: Message): message is Question =>
  message.kind === "question" && !message.open_options;

/** The labels are the signed ones, so that any change of wording asks the person again. */
function bindingOf(issuer: string, { action, options, content }: Question): Promise<string> {
  const labels = new Map(Object.entries(content.option_labels ?? {}));
  return digestOf([issuer, action, options.toSorted().map((id) => [id, labels.get(id) ?? null])]);
}

/** The person's side. Call `set` and `remove` only for someone who is signed in to your own pages. */
export class StandingAnswers {
  readonly #agent: Agent;
  readonly #lists: PersonLists<StandingAnswer>;

  constructor(agent: Agent) {
    this.#agent = agent;
    this.#lists = new PersonLists(agent.storage, "standing");
  }

  list(person: string): Promise<StandingAnswer[]> {
    return this.#lists.read(person);
  }

  /** From now on, questions like this one are answered with `option`. */
  async set(person: string, like: MessageRef, option: string): Promise<StandingAnswer> {
    const agent = this.#agent.for(person);
    const question = await agent.message(like);
    if (!isFixedQuestion(question)) {
      const cause = "only a question whose options never vary can have a standing answer";
      throw new AgentError(409, "standing_answer_not_allowed", cause);
    }
    if (!question.options.includes(option)) {
      throw new AgentError(400, "option_not_allowed", "the question has no such option");
    }
    const { issuer, name, domain } = (await agent.link(question.link_id)).company;
    const standing: StandingAnswer = {
      id: await bindingOf(issuer, question),
      issuer,
      action: question.action,
      options: question.text.options,
      option,
      company: plainLine(name),
      domain,
      title: question.text.title,
      created_at: Math.floor(Date.now() / 1000),
    };
    await this.#lists.change(person, (stored) => {
      const others = stored.filter(({ id }) => id !== standing.id);
      if (others.length < MAX_STANDING_ANSWERS) return [...others, standing];
      const cause = `a person may have ${MAX_STANDING_ANSWERS} standing answers`;
      throw new AgentError(409, "too_many_standing_answers", cause);
    });
    return standing;
  }

  async remove(person: string, id: string): Promise<void> {
    await this.#lists.change(person, (stored) => stored.filter((it) => it.id !== id));
  }

  async erase(person: string): Promise<void> {
    await this.#lists.change(person, () => []);
  }

  /** The option that the person chose for questions like this one, if they did. */
  async optionFor(message: Message): Promise<string | undefined> {
    if (!isFixedQuestion(message)) return undefined;
    const { issuer } = (await this.#agent.link(message.link_id)).company;
    const binding = await bindingOf(issuer, message);
    return (await this.list(message.person)).find(({ id }) => id === binding)?.option;
  }

  /** Answers an open question if a standing answer covers it. */
  async apply(ref: MessageRef): Promise<Answer | undefined> {
    const message = await this.#agent.message(ref);
    const option = message.state === "open" ? await this.optionFor(message) : undefined;
    return option === undefined ? undefined : this.#agent.answer(message, option);
  }
}
