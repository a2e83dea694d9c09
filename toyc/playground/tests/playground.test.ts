// Uses the site that `scripts/site` built, as a visitor would.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { it } from "node:test";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import type { Page } from "puppeteer-core";
import {
  assertFitsSmallScreens,
  click,
  inEachBrowser,
  middleOf,
  ROOT,
  shows,
  text,
  texts,
} from "./browsers.ts";

const SITE = join(ROOT, "target/site");
const PAGE = pathToFileURL(join(SITE, "index.html")).href;

const main = (body: string) => `def main() { ${body} }`;
const settled = (page: Page) => page.waitForSelector("body:not([aria-busy])");

/** Follows a link, to a page that may be open already. */
async function visit(page: Page, program: string, fields: Record<string, string> = {}) {
  const hash = `#${new URLSearchParams({ program, ...fields })}`;
  if (page.url() === "about:blank") await page.goto(PAGE + hash);
  else await page.evaluate((hash) => location.assign(hash), hash);
  await page.waitForFunction(() => !location.hash.includes("program="), { polling: 20 });
  await settled(page);
}

async function withControl(page: Page, key: "End" | "z") {
  await page.focus(".cm-content");
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

async function append(page: Page, typed: string) {
  await withControl(page, "End");
  await page.keyboard.type(typed);
}

function drop(page: Page, name: string, bytes: number[]) {
  const dropOn = (target: Element, name: string, bytes: number[]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    const event = new Event("drop", { bubbles: true, cancelable: true });
    target.dispatchEvent(Object.assign(event, { dataTransfer }));
  };
  return page.$eval(".cm-content", dropOn, name, bytes);
}

function npy(numbers: number[]): number[] {
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${numbers.length},), }`;
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header.padEnd(117)}\n`, "latin1");
  return [...start, ...new Uint8Array(new Float64Array(numbers).buffer)];
}

it("the page is under 1.5 MB gzipped", () => {
  assert(gzipSync(readFileSync(join(SITE, "index.html"))).length < 1_500_000);
});

inEachBrowser((test) => {
  test("each example prints what the installed compiler prints", async (page) => {
    await page.goto(PAGE);
    await shows(page, "#steps", "LLVM IR needs the installed compiler");
    const names = await texts(page, "#example option:not([hidden])");
    assert(names.includes("hello"));
    for (const name of names) {
      await page.select("#example", name);
      await settled(page);
      await shows(page, "#run-state", "finished");
      assert.equal(
        await text(page, "#printed"),
        readFileSync(join(ROOT, `examples/${name}.out`), "utf8"),
        name,
      );
    }
  });

  test("steps, errors and output follow typing, and work survives a reload", async (page) => {
    await visit(page, "# Größe 😀\ndef main() { print(nope);", { step: "#cse" });
    await append(page, "}");
    await shows(page, "#messages", "nope");
    assert.equal(await text(page, ".cm-lintRange-error"), "nope");
    for (const _ of "nope);}") await page.keyboard.press("Backspace");
    await page.keyboard.type("6 * 7);}");
    await shows(page, "#printed", "42");
    assert.equal(await text(page, "#step-name"), "cse");
    await page.reload();
    await shows(page, "#printed", "42");
    assert.equal(await text(page, "#step-name"), "cse");
  });

  test("the source and the listing light each other", async (page) => {
    await visit(page, `# é😀\n${main("print(transpose([[1, 2]]) + 3);")}`);
    await click(page, ".cm-line .op", "transpose");
    assert.match(await text(page, "#listing .lit"), /toy.transpose/);
    await page.mouse.move(...(await middleOf(page, "#listing .line", "toy.add")));
    await shows(page, "#status", "transpose([[1, 2]]) + 3");
    assert.match(await text(page, "#source .lit"), /^transpose.*3$/);
  });

  test("the editor has hints, hover and completion", async (page) => {
    await visit(
      page,
      "# é😀\ndef main() { var wide = [[1, 2, 3]]; var tall = transpose(wide); print(",
    );
    await shows(page, ".hint", "3x1");
    assert.deepEqual(await texts(page, ".hint"), [": 1x3", ": 3x1"]);
    await page.mouse.move(...(await middleOf(page, ".cm-line .op", "transpose")));
    await shows(page, ".hover", "3x1");
    await append(page, "tal");
    await shows(page, ".cm-tooltip-autocomplete [aria-selected]", "tall3x1");
    await click(page, ".cm-completionLabel", "tall");
    await page.keyboard.type(");}");
    await shows(page, "#run-state", "finished");
  });

  test("the chapter, -opt, the passes and the input choose the steps", async (page) => {
    const steps = async () => {
      await settled(page);
      return texts(page, "#steps .name");
    };
    await visit(page, main("print(1);"));
    await page.select("#chapter", "3");
    assert.deepEqual(await steps(), ["AST", "MLIR"]);
    await page.click("#optimize");
    assert.deepEqual(await steps(), ["AST", "MLIR", "canonicalize"]);
    await page.type("#passes", "cse,dc");
    await shows(page, "#messages", "`dce`");
    await page.keyboard.type("e");
    assert.deepEqual(await steps(), ["AST", "MLIR", "cse", "dce"]);

    await click(page, "#steps .name", "MLIR");
    await visit(page, (await texts(page, "#listing .line")).join("\n"), {
      input: "mlir",
      passes: "cse",
    });
    assert.deepEqual(await steps(), ["MLIR", "cse"]);
    await shows(page, "#printed", "1");
  });

  test("Stop ends an endless program, and so does an edit", async (page) => {
    await visit(page, main('while (1) { print("again"); }'));
    await shows(page, "#printed", "The rest of the output is left out");
    await page.click("#stop");
    await shows(page, "#run-state", "stopped");
    await page.click("#run");
    await shows(page, "#run-state", "running");
    await visit(page, main("print(5);"));
    await shows(page, "#run-state", "finished");
    assert.equal(await text(page, "#printed"), "5.000000 ");
  });

  test("a dropped file is loaded and kept, and a saved one is offered", async (page) => {
    await visit(page, main('save(load("./in.npy") * 2, "out.npy");'));
    await shows(page, "#messages", "drop it on this page");
    await drop(page, "in.npy", npy([1, 2, 3]).slice(0, -1));
    await shows(page, "#messages", "truncated");
    await drop(page, "in.npy", npy([1, 2, 3]));
    await shows(page, "#saved", "out.npy");
    await page.reload();
    await shows(page, "#saved", "out.npy");

    // The page may fetch nothing, so this notes the bytes as the link is made.
    await page.evaluate(
      "{ const make = URL.createObjectURL; URL.createObjectURL = (blob) => make(window.offered = blob); }",
    );
    await page.click("#run");
    await shows(page, "#saved a[download='out.npy']", "out.npy");
    assert.deepEqual(
      await page.evaluate("offered.bytes().then((bytes) => [...bytes])"),
      npy([2, 4, 6]),
    );
    await click(page, "#added button", "in.npy");
    await shows(page, "#messages", "drop it on this page");
  });

  test("what is too large or too deep gets a message, and the page goes on", async (page) => {
    const nested = (open: string, inner: string, close: string, depth: number) =>
      open.repeat(depth) + inner + close.repeat(depth);
    const loops = Array.from({ length: 40 }, (_, n) => `for i${n} in range(1) {`);
    const calls = Array.from(
      { length: 10_000 },
      (_, n) => `def f${n + 1}(a) { return f${n}(a); }\n`,
    );
    for (const [program, expected] of [
      [main("var a<65536, 65536> = 1; print(sum(a));"), "more than the limit of"],
      [main(`print(${nested("(", "1", ")", 5000)});`), "deeper than the limit of"],
      [main(`print(${nested("transpose(", "11", ")", 60)});`), "11"],
      [main(`${loops.join("")}print(12);${"}".repeat(40)}`), "12"],
      [`def f0(a) { return a; }\n${calls.join("")}${main("print(f10000(1));")}`, "browser's stack"],
      [main("print(13);"), "13"],
    ] as const) {
      await visit(page, program, { opt: "1" });
      await shows(page, "#messages, #output", expected);
    }
  });

  test("a copied link holds the program as text, and opening one loses no work", async (page) => {
    const markup = "</script><img src=x onerror=alert(1)>&amp;+%20é";
    await visit(page, main(`print("${markup}");`), { chapter: "4" });
    await page.evaluate(
      "navigator.clipboard.writeText = async (link) => { window.copied = link; }",
    );
    await page.click("#link");
    const link = (await page.evaluate("copied")) as string;
    await append(page, " # mine");

    const other = await page.browserContext().newPage();
    await other.goto(link);
    await shows(other, "#printed", markup);
    assert.equal(await other.evaluate("chapter.value"), "4");
    assert.equal(await other.evaluate("document.querySelectorAll('script, img[src]').length"), 1);
    assert.doesNotMatch(await text(other, ".cm-content"), /mine/);
    await withControl(other, "z");
    await shows(other, ".cm-content", "# mine");
  });

  test("nothing overflows on a small screen", async (page) => {
    await page.goto(PAGE);
    await settled(page);
    await assertFitsSmallScreens(page);
  });

  test("the site works under a subpath", async (page) => {
    const pages = new Map([
      ["/a/b/", "index.html"],
      ["/a/b/book/index.html", "book/index.html"],
    ]);
    await using server = createServer(({ url = "" }, response) => {
      const file = pages.get(url);
      response.writeHead(file ? 200 : 404, { "content-type": "text/html", connection: "close" });
      response.end(file && readFileSync(join(SITE, file)));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    try {
      await page.goto(`http://127.0.0.1:${(server.address() as AddressInfo).port}/a/b/`);
      await shows(page, "#run-state", "finished");
      const book = await page.$eval("#toolbar a", (link) => link.href);
      assert.match(await (await fetch(book)).text(), /Introduction/);
    } finally {
      server.closeAllConnections();
    }
  });
});
