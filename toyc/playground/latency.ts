// Measures how long the steps take to follow a key, from its event to the end of the next frame.
// usage: node latency.ts [EXAMPLE]

import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { LAUNCHERS, ROOT, shows } from "./tests/browsers.ts";

const KEYSTROKES = 40;

function watchNextKey() {
  const time = new Promise((resolve) => {
    let start = 0;
    addEventListener(
      "keydown",
      (event) => {
        start = event.timeStamp;
      },
      { once: true, capture: true },
    );
    const observer = new MutationObserver(() => {
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(document.getElementById("steps") as Node, { childList: true });
  });
  return { time };
}

for (const [name, launch] of Object.entries(LAUNCHERS)) {
  await using browser = await launch();
  const page = await browser.newPage();
  await page.setViewport({ width: 1366, height: 768 });
  await page.goto(pathToFileURL(join(ROOT, "target/site/index.html")).href);
  await shows(page, "#run-state", "finished");
  await page.select("#example", process.argv[2] ?? "generic");
  await page.focus(".cm-content");
  const times: number[] = [];
  for (let count = 0; count < KEYSTROKES; count++) {
    await new Promise((resolve) => setTimeout(resolve, 100));
    const watch = await page.evaluateHandle(watchNextKey);
    await page.keyboard.press("Space");
    times.push((await watch.evaluate(({ time }) => time)) as number);
  }
  times.sort((a, b) => a - b);
  const at = (share: number) => times[Math.floor(KEYSTROKES * share)]?.toFixed();
  console.log(`${name}: median ${at(0.5)} ms, nine in ten within ${at(0.9)} ms`);
}
