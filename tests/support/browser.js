import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

/** The headless shell is Chromium without its window, and needs a fifth less CPU. */
const NAMES = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"];
const RESULTS = join(import.meta.dirname, "../../test-results");

/** Chromium heeds only the last such list, so this one repeats what Playwright's says for Linux. */
const DISABLED_FEATURES = [
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "SuppressFullscreenFromUnfocusedView",
  "ThirdPartyStoragePartitioning",
  // Each new window would render its address bar's menus, which takes over a second of CPU.
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "WebUIOmniboxPopup",
  "SpareRendererForSitePerProcess",
];

/** The path in this environment variable, or else that of the first of these programs on PATH. */
export function findBrowser(variable, names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] || onPath.find(existsSync);
  if (!found)
    throw new Error(
      `None of ${names.join(", ")} is on PATH. Install one, or set ${variable} to its path.`,
    );
  return found;
}

export const findChromium = () => findBrowser("VXP_CHROMIUM", NAMES);

/** A headless Chromium that makes no connection of its own. The caller closes it. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: findChromium(),
    args: [
      `--disable-features=${DISABLED_FEATURES.join(",")}`,
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/** Saves the whole page as test-results/{name}.png. */
export async function screenshot(page, name) {
  await page.screenshot({ path: join(RESULTS, `${name}.png`), fullPage: true });
}
