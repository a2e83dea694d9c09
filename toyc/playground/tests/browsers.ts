// Runs a suite in each browser. They are found on PATH, or through CHROMIUM and FIREFOX.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, it } from "node:test";
import puppeteer, { type Browser, type Page } from "puppeteer-core";

export const ROOT = join(import.meta.dirname, "../../..");

/** A projector at 200%, and a phone. */
export const SMALL_SCREENS = [
  { width: 683, height: 512 },
  { width: 390, height: 844 },
];

function program(variable: string, ...names: string[]): string {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const onPath = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env[variable] ?? onPath.find(existsSync);
  assert(found, `put ${names[0]} on PATH, or set ${variable}`);
  return found;
}

export const LAUNCHERS = {
  chromium: () =>
    puppeteer.launch({
      executablePath: program("CHROMIUM", "chromium"),
      args: ["--disable-gpu", "--disable-quic", "--disable-component-update"].concat(
        process.getuid?.() === 0 ? ["--no-sandbox"] : [],
      ),
    }),
  firefox: () =>
    puppeteer.launch({
      browser: "firefox",
      executablePath: program("FIREFOX", "firefox", "firefox-esr"),
    }),
};

type Test = (name: string, body: (page: Page) => Promise<void>) => void;

/** Each test gets a tab with empty storage, and fails if a script in it throws. */
export function inEachBrowser(define: (test: Test) => void) {
  for (const [browserName, launch] of Object.entries(LAUNCHERS)) {
    describe(browserName, () => {
      let browser: Browser;
      before(async () => {
        browser = await launch();
      });
      after(() => browser.close());
      define((name, body) =>
        it(name, async () => {
          await using context = await browser.createBrowserContext();
          const page = await context.newPage();
          const errors: unknown[] = [];
          page.on("pageerror", (error) => errors.push(error));
          await page.setViewport({ width: 1366, height: 768 });
          await body(page);
          assert.deepEqual(errors, []);
        }));
    });
  }
}

export const texts = (page: Page, selector: string) =>
  page.$$eval(selector, (all) => all.map((each) => each.textContent));
export const text = async (page: Page, selector: string) => (await texts(page, selector)).join("");

export async function shows(page: Page, selector: string, part: string) {
  const has = (selector: string, part: string) =>
    [...document.querySelectorAll(selector)].some((each) => each.textContent.includes(part));
  await page
    .waitForFunction(has, { polling: 20, timeout: 15_000 }, selector, part)
    .catch(async () => {
      assert.fail(`${selector} lacks ${part}: ${await text(page, selector)}`);
    });
}

export async function middleOf(
  page: Page,
  selector: string,
  part: string,
): Promise<[number, number]> {
  await shows(page, selector, part);
  return page.$$eval(
    selector,
    (all, part): [number, number] => {
      const target = all.find((each) => each.textContent.includes(part)) as Element;
      target.scrollIntoView({ block: "nearest" });
      const box = target.getClientRects()[0] as DOMRect;
      return [Math.round(box.x + box.width / 2), Math.round(box.y + box.height / 2)];
    },
    part,
  );
}

export async function click(page: Page, selector: string, part: string) {
  await page.mouse.click(...(await middleOf(page, selector, part)));
}

/** At each step, no text may leave its box or be cut off without a way to scroll to it. */
export async function assertFitsSmallScreens(page: Page) {
  for (const screen of SMALL_SCREENS) {
    await page.setViewport(screen);
    const overflowing = await page.$$eval("#steps button", (steps) =>
      steps.flatMap((step) => {
        step.click();
        return [
          ...document.querySelectorAll(
            "html, section, header, header p, footer, #status, #toolbar",
          ),
        ]
          .filter((box) => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight)
          .map((box) => `${box.id || box.tagName} at ${step.textContent}`);
      }),
    );
    assert.deepEqual(overflowing, [], `at ${screen.width}`);
  }
}
