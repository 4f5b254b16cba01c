// The hosted pages in other languages and scripts, with the company's logo and colours.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchBrowser } from "../support/browser.js";
import { eventually } from "../support/eventually.js";
import { hostedCustomers, newAddress } from "../support/hosted.js";
import { ok } from "../support/http.js";
import { serve } from "../support/server.js";
import { testConfig } from "../support/setup.js";
import { inspect, placeOf } from "../support/site.js";
import { startWorld } from "../support/world.js";

/** Model-translated, and only as much as these screens need to be looked at. */
const ARABIC = {
  "language.name": "العربية",
  "pending.title": "{company}: اربط وكيلاً بحسابك",
  "pending.message": "تابع فقط إذا بدأت هذا بنفسك وكان وكيلك يعرض الرمز نفسه.",
  "pending.agent": "مقدّم الطلب",
  "account.label": "الحساب:",
  "capabilities.heading": "يمكن للوكيل",
  "relationship.checkbox": "السماح لـ {company} بالتواصل مع وكيلي",
  "relationship.limit": "الحد خلال 24 ساعة",
  "messages.few": "{count} رسائل",
  "decision.approve": "موافقة",
  "decision.deny": "رفض",
  "code.title": "تحقق من رسائلك",
  "code.contact": "أدخلت",
  "overview.title": "الوكلاء المرتبطون بحسابك في {company}",
  "status.active": "نشط",
  "stop_contact.label": "إيقاف التواصل",
  "relationship.choices_vary": "{action} (تختلف الخيارات في كل مرة)",
  "connect.title": "تلقَّ رسائل {company} عبر مساعدك",
  "connect.label": "للبدء، قل هذا لمساعدك",
  "connect.sentence": "أنشئ علاقة VXP مع {domain}، حتى تتمكن {company} من التواصل معي عبرك.",
};
const LOGO = `<svg xmlns="http://www.w3.org/2000/svg" width="48" height="48"><circle cx="24" cy="24" r="22" fill="#0a6b3d"/></svg>`;

const images = await serve(
  () => new Response(LOGO, { headers: { "content-type": "image/svg+xml" } }),
);
const [question, ...otherActions] = testConfig({}).actions;
const wording = {
  ...question.wording,
  de: "Fragen, ob Sie ein Buch behalten",
  ar: "السؤال عن كتاب",
};
const world = await startWorld({
  config: {
    actions: [{ ...question, wording, open_options: true }, ...otherActions],
    languages: {
      ar: ARABIC,
      "zh-Hans": { "language.name": "简体中文", "contact.title": "确认身份" },
      "zh-Hant": { "language.name": "繁體中文", "contact.title": "確認身分" },
      it: {},
    },
    theme: {
      logo_url: `${images.url}/logo.svg`,
      light: { accent: "#0a6b3d", background: "#eef6f0" },
      dark: { accent: "#7fd8a6" },
    },
  },
});
const { ask } = hostedCustomers(world);
const browser = await launchBrowser();
after(() => Promise.all([browser.close(), images.close()]));

const AGENTS = `${world.edge.issuer}/relationships`;

async function open(t, locale, url) {
  const extraHTTPHeaders = { "cf-connecting-ip": newAddress() };
  const viewport = { width: 320, height: 600 };
  const page = await browser.newPage({ locale, viewport, extraHTTPHeaders });
  t.after(() => page.close());
  await page.goto(url);
  return page;
}

const style = (page, selector, name) =>
  page.locator(selector).evaluate((it, key) => getComputedStyle(it)[key], name);

for (const [locale, direction, approve, varies] of [
  ["de-AT", "ltr", "Zustimmen", "behalten (die Auswahl ist jedes Mal anders)"],
  ["ar-EG", "rtl", "موافقة", "كتاب (تختلف الخيارات في كل مرة)"],
]) {
  test(`in ${locale}, every screen runs ${direction}, is accessible and fits 320 px`, async (t) => {
    const { link, customer, redeem } = await ask();
    const page = await open(t, locale, `${world.edge.issuer}/connect`);
    async function look(step, ready) {
      await page.locator(ready).first().waitFor();
      assert.equal(await style(page, "html", "direction"), direction);
      assert.equal(await style(page, "[part=card]", "direction"), direction);
      await inspect(page, `language-${locale}-${step}`);
    }
    async function signIn() {
      const earlier = customer.sent().length;
      await page.locator("[name=contact]").fill(customer.phone);
      await page.keyboard.press("Enter");
      await look("1-code", "[name=code]");
      await page
        .locator("[name=code]")
        .fill((await eventually(() => customer.sent()[earlier])).data.code);
      await page.keyboard.press("Enter");
    }
    await look("0-connect", "#sentence");
    assert.ok((await page.locator("li").first().innerText()).endsWith(varies));
    await page.goto(link);
    await signIn();
    await page.waitForFunction(() => document.querySelector("vxp-consent")?.children.length === 0);
    await page.locator("[name=relationship]").check();
    await look("2-request", "[name=max_per_day]");
    assert.ok((await page.locator("[part=action]").first().innerText()).endsWith(varies));
    await page.getByRole("button", { name: approve }).click();
    await look("3-approved", "[part=notice]");
    ok(await redeem());
    await page.goto(AGENTS);
    await signIn();
    await page.locator("[part=stop] summary").first().click();
    await look("4-agents", "[name=relationship_id]");
  });
}

test("English that stands in on a right-to-left page keeps its order", async (t) => {
  const { device, customer, redeem } = await ask();
  ok(await world.company.decide(device.user_code, customer.id));
  ok(await redeem());
  const page = await open(t, "ar", AGENTS);
  await page.locator("[name=contact]").fill(customer.email);
  await page.keyboard.press("Enter");
  await page.locator("[name=code]").fill(await customer.code());
  await page.keyboard.press("Enter");
  const remaining = page.getByText("left right now");
  assert.ok((await placeOf(remaining, "3")).left < (await placeOf(remaining, "left")).left);

  const resource = page.getByText("Middlemarch");
  const [line, end] = [
    await resource.locator("..").boundingBox(),
    await placeOf(resource, "Friday"),
  ];
  assert.equal(Math.round(end.right), Math.round(line.x + line.width));
});

test("the browser's language and script pick the page's, and the menu has them all", async (t) => {
  for (const [locale, heading] of [
    ["pt-BR", "Confirme que é você"],
    ["fr-CA", "Confirmez votre identité"],
    ["zh-TW", "確認身分"],
    ["zh-CN", "确认身份"],
  ]) {
    const page = await open(t, locale, AGENTS);
    assert.equal(await page.locator("h2").innerText(), heading);
    assert.equal(
      (await page.locator("nav a").allInnerTexts()).join(" "),
      "English Español Português Français Deutsch العربية it 简体中文 繁體中文",
    );
  }
});

test("the page has the company's logo and colours, under its own policy", async (t) => {
  const page = await open(t, "en", AGENTS);
  assert.equal(await page.locator("header img").evaluate((it) => it.naturalWidth), 48);
  assert.equal(await style(page, "html", "backgroundColor"), "rgb(238, 246, 240)");
  assert.equal(await style(page, "button", "borderTopColor"), "rgb(10, 107, 61)");
  await page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await style(page, "button", "borderTopColor"), "rgb(127, 216, 166)");
});
