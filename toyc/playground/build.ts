// Makes the playground one file.
// usage: node build.ts COMPILER.wasm PAGE.html

import { hash } from "node:crypto";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

const [compiler, output] = process.argv.slice(2);
if (!compiler || !output) throw new Error("usage: node build.ts COMPILER.wasm PAGE.html");

const here = (path: string) => join(import.meta.dirname, path);
const read = (path: string) => readFileSync(path, "utf8");

function bundle(entry: string, constants: Record<string, unknown> = {}): string {
  const define = Object.fromEntries(
    Object.entries(constants).map(([name, value]) => [name, JSON.stringify(value)]),
  );
  const { outputFiles } = buildSync({
    entryPoints: [here(entry)],
    bundle: true,
    minify: true,
    format: "esm",
    write: false,
    define,
  });
  return outputFiles.map(({ text }) => text).join("");
}

const examples = globSync("*.toy", { cwd: here("../../examples") }).sort();
const script = bundle("web/main.ts", {
  WORKER_SCRIPT: bundle("web/worker.ts"),
  // Base64 hides repeats from a server's gzip, so the module is compressed first.
  GZIPPED_COMPILER: gzipSync(readFileSync(compiler), { level: 9 }).toString("base64"),
  EXAMPLES: Object.fromEntries(
    examples.map((name) => [basename(name, ".toy"), read(here(`../../examples/${name}`))]),
  ),
});
const parts: Record<string, string> = {
  script,
  scriptHash: `sha256-${hash("sha256", script, "base64")}`,
  style: bundle("web/style.css"),
  panes: read(here("../driver/src/explorer/page/panes.html")),
};
const page = read(here("web/page.html")).replace(/\{(\w+)\}/g, (slot, name) => parts[name] ?? slot);
writeFileSync(output, page);
console.log(`${output}: ${Math.round(gzipSync(page).length / 1000)} kB gzipped`);
