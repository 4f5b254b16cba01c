// The verifier in Chromium, on agreements and a proof that the edge issued.

import { build } from "esbuild";
import { launchBrowser } from "../support/browser.js";
import { servePackage } from "../verify/runtimes.js";
import { peers } from "./peers.ts";
import { interleave, type Comparison } from "./statistics.ts";
import { establish, inParallel, prove } from "./traffic.ts";
import { startWorker } from "./workerd.ts";

export interface Verification {
  /** Agreements per second: the product, then jose. */
  oneAtATime: Comparison;
  manyAtOnce: Comparison;
  /** The same with `crypto.subtle.verify` and no other check in the product's place. */
  ceiling: Comparison;
  proofMillis: number;
}

export async function verification(): Promise<Verification> {
  await using worker = await startWorker("product");
  const relationships = await inParallel(50, () => establish(worker));
  const scene = {
    issuer: worker.issuer,
    clientId: peers.clientId,
    agreements: relationships.map(({ agreement, customer }) => [agreement, customer]),
    proof: await prove(worker, await establish(worker)),
  };
  const { outputFiles } = await build({
    entryPoints: ["tests/bench/page.ts"],
    bundle: true,
    format: "iife",
    globalName: "bench",
    write: false,
  });
  const [browser, site] = await Promise.all([launchBrowser(), servePackage()]);
  try {
    const page = await browser.newPage();
    await page.goto(site.url);
    await page.addScriptTag({ content: outputFiles[0]?.text });
    const rate = (name: string, count: number, width = 1) =>
      page.evaluate<number>(`bench.rate(...${JSON.stringify([scene, name, count, width])})`);
    async function againstJose(name: string, width: number): Promise<Comparison> {
      const side = (contender: string) => () => rate(contender, 320, width);
      await interleave(15, side(name), side("jose"));
      return interleave(61, side(name), side("jose"));
    }
    await rate("proof", 100);
    return {
      oneAtATime: await againstJose("product", 1),
      manyAtOnce: await againstJose("product", 32),
      ceiling: await againstJose("signature", 1),
      proofMillis: 1000 / (await rate("proof", 200)),
    };
  } finally {
    await Promise.all([browser.close(), site.close()]);
  }
}
