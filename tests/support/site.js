// A company's own site in Chromium: the built package's files, and whichever routes a test sets.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { after } from "node:test";
import { assertAccessible } from "./accessibility.js";
import { launchBrowser, screenshot } from "./browser.js";
import { serve } from "./server.js";

const DIST = join(import.meta.dirname, "../../pkg/dist");
const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'";
const EVENTS = ["vxp-decision", "vxp-decided", "vxp-revocation", "vxp-revoked", "vxp-error"];

export const press = (page, name) => page.getByRole("button", { name }).click();
export const shows = (page, text) => page.getByText(text).first().waitFor();
export const register = (page, url = "/consent.js") =>
  page.evaluate((it) => import(it).then(() => {}), url);

/** The elements' events so far: each one's name, or an error's code. */
export const events = (page) => page.evaluate(() => window.seen);

/** Where some words of an element's text are drawn. */
export const placeOf = (locator, words) =>
  locator.evaluate((element, wanted) => {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    while (texts.nextNode() && !texts.currentNode.data.includes(wanted));
    const [range, start] = [new Range(), texts.currentNode.data.indexOf(wanted)];
    range.setStart(texts.currentNode, start);
    range.setEnd(texts.currentNode, start + wanted.length);
    return range.getBoundingClientRect().toJSON();
  }, words);

/** Asserts that the page as it stands is accessible and as narrow as its window, in both themes. */
export async function inspect(page, name) {
  for (const colorScheme of ["light", "dark"]) {
    // Without motion, no colour is caught halfway between the themes.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await screenshot(page, `${name}-${colorScheme}`);
    await assertAccessible(page);
  }
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize().width);
}

export async function startSite() {
  const routes = {
    "/page.css": () =>
      new Response("html { color-scheme: light dark; background: Canvas }", {
        headers: { "content-type": "text/css" },
      }),
  };
  const site = await serve(async (request) => {
    const { pathname } = new URL(request.url);
    if (routes[pathname]) return routes[pathname](request);
    const type = pathname.endsWith(".wasm") ? "application/wasm" : "text/javascript";
    const file = await readFile(join(DIST, basename(pathname))).catch(() => null);
    return new Response(file, { status: file ? 200 : 404, headers: { "content-type": type } });
  });
  const browser = await launchBrowser();
  after(() => Promise.all([browser.close(), site.close()]));

  /** Opens a page with this body. The elements are not yet registered. */
  async function open(t, body, { policy = STRICT, lang = "en", width = 320 } = {}) {
    const headers = {
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": policy,
    };
    const head = `<title>Alder</title><link rel="stylesheet" href="/page.css">`;
    routes["/"] = () =>
      new Response(`<!doctype html><html lang="${lang}">${head}${body}`, { headers });
    const page = await browser.newPage({ viewport: { width, height: 400 } });
    t.after(() => page.close());
    await page.goto(site.url);
    await page.evaluate((names) => {
      window.seen = [];
      for (const name of names) {
        addEventListener(name, ({ detail }) => window.seen.push(detail.code ?? name));
      }
    }, EVENTS);
    return page;
  }

  return { url: site.url, routes, open, browser };
}
