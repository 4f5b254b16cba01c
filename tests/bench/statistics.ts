export function median(values: number[]): number {
  const sorted = values.toSorted((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return (
    ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2
  );
}

export async function millisOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export interface Comparison {
  /** Each side's median over the rounds. */
  first: number;
  second: number;
  /** The median of the rounds' own ratios, and their range. */
  ratio: number;
  range: [number, number];
}

/** The sides take turns to go first, so that a machine that drifts favours neither. */
export async function interleave(
  rounds: number,
  first: () => Promise<number>,
  second: () => Promise<number>,
): Promise<Comparison> {
  const results: { one: number; other: number }[] = [];
  for (let round = 0; round < rounds; round++) {
    results.push(
      round % 2 === 0
        ? { one: await first(), other: await second() }
        : { other: await second(), one: await first() },
    );
  }
  const ratios = results.map(({ one, other }) => one / other);
  return {
    first: median(results.map(({ one }) => one)),
    second: median(results.map(({ other }) => other)),
    ratio: median(ratios),
    range: [Math.min(...ratios), Math.max(...ratios)],
  };
}
