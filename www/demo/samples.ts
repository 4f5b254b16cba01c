// The button that fills the staff's console with sample customers.

import type { SampleProgress } from "./scene.ts";

const POLL_MS = 1000;
const status = document.getElementById("samples-status")!;

function inWords({ isRunning, made, total, failure }: SampleProgress): string {
  if (isRunning) return `Making them: ${made} of ${total}`;
  if (failure) return `Only ${made} of ${total} were made: ${failure}`;
  return made > 0 ? `The console has ${made} sample customers.` : "";
}

async function follow(method: string): Promise<void> {
  try {
    const progress: SampleProgress = await (await fetch("/samples", { method })).json();
    status.textContent = inWords(progress);
    if (progress.isRunning) setTimeout(follow, POLL_MS, "GET");
  } catch {
    status.textContent = "The demo's server did not answer. Start it, and press the button again.";
  }
}

document.getElementById("samples")?.addEventListener("click", () => follow("POST"));
void follow("GET");
