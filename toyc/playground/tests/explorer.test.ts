// What browsers may differ on in the pages of `-emit=html`. /tests/explorer has the rest.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempDisposableSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "puppeteer-core";
import {
  assertFitsSmallScreens,
  click,
  inEachBrowser,
  ROOT,
  SMALL_SCREENS,
  shows,
  text,
  texts,
} from "./browsers.ts";

const TOYC = process.env.TOYC ?? join(ROOT, "target/release/toyc");
const PROGRAM = "def main() {\nvar a<2, 1> = [1, 2];\nprint(a * [[1], [2]] + a);\n}";
const LIT = "#listing .lit:not(.removed)";

const folder = mkdtempDisposableSync(join(tmpdir(), "explorer-"));
const file = join(folder.path, "page.html");
after(folder.remove);

function compile(input: string, ...flags: string[]) {
  assert.ifError(spawnSync(TOYC, ["-", "-emit=html", "-o", file, ...flags], { input }).error);
}

async function explore(page: Page, input: string, ...flags: string[]) {
  compile(input, ...flags);
  await page.goto(pathToFileURL(file).href);
}

inEachBrowser((test) => {
  test("LLVM IR lights", async (page) => {
    await explore(page, PROGRAM);
    await click(page, "#source .op", "*");
    await page.keyboard.press("End");
    assert.equal(await text(page, "#step-name"), "LLVM IR");
    assert.match(await text(page, LIT), /fmul/);
    assert.doesNotMatch(await text(page, LIT), /fadd/);
  });

  test("a pinned literal keeps its op when that is folded and shared", async (page) => {
    await explore(page, PROGRAM, "--passes=canonicalize,cse");
    await click(page, "#source .number", "[1, 2]");
    await page.keyboard.press("End");
    assert.match(await text(page, LIT), /toy.constant/);
  });

  test("the step outlasts a typo", async (page) => {
    await explore(page, PROGRAM, "--passes=cse");
    await page.keyboard.press("End");
    compile("def main() { prnit(1); }", "--passes=cse");
    await page.reload();
    await shows(page, "#messages", "prnit");
    compile(PROGRAM, "--passes=inline,cse,dce");
    await page.reload();
    await shows(page, "#step-name", "cse");
  });

  test("nothing overflows on a small screen", async (page) => {
    await explore(page, PROGRAM, "-opt");
    await assertFitsSmallScreens(page);
  });

  test("a long message leaves room for the source, has a ring and scrolls by keys", async (page) => {
    await explore(page, `def main() {\n${"print(nothing);\n".repeat(9)}}`);
    for (const screen of SMALL_SCREENS) {
      await page.setViewport(screen);
      assert((await page.$eval("#source", (source) => source.clientHeight)) >= 150);
    }
    await page.keyboard.press("End");
    await page.waitForFunction("messages.scrollTop > 0");
    assert.equal(
      await page.evaluate("getComputedStyle(document.activeElement).outlineStyle"),
      "solid",
    );
  });

  test("a long listing shows main, and marks only true changes", async (page) => {
    const functions = Array.from({ length: 1000 }, (_, n) => `def f${n}(a) { return a; }\n`);
    await explore(
      page,
      `${functions.join("")}def main() { print(f7(2) * f7(2)); }`,
      "--passes=cse",
    );
    await page.keyboard.press("End");
    await shows(page, "#listing", "toy.func @main()");
    const changed = await texts(page, ".line:is(.added, .removed)");
    assert(
      changed.length > 0 && changed.every((line) => /constant|call|mul/.test(line)),
      `${changed}`,
    );
  });
});
