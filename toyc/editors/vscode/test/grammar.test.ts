// Holds the grammar against the lexer of the toyc that $TOYC names.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { globSync, readFileSync } from "node:fs";
import { test } from "node:test";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

await oniguruma.loadWASM(readFileSync("node_modules/vscode-oniguruma/release/onig.wasm"));
const grammar = await new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async () => JSON.parse(readFileSync("toy.tmLanguage.json", "utf8")),
}).loadGrammar("source.toy");

function scoped(line: string) {
  return grammar.tokenizeLine(line, null).tokens.map(({ startIndex, endIndex, scopes }) => ({
    column: startIndex + 1,
    text: line.slice(startIndex, endIndex),
    scope: scopes[1] ?? "",
  }));
}

const SCOPES: [kind: RegExp, scope: RegExp][] = [
  [/^(Def|Struct|Var)$/, /^storage/],
  [/^Return$/, /^keyword.control/],
  [/^Name$/, /^(variable|entity|keyword.control)/],
  [/^Number$/, /^constant.numeric/],
  [/^String$/, /^string/],
  [/^(Colon|Dot|Comma|Semicolon|.*Paren|.*Brace|.*Bracket|Tensor)$/, /^$/],
  [/./, /^keyword.operator/],
];

test("every token of the lexer is one token of the grammar, of the same kind", () => {
  const examples = globSync("../../../examples/**/*.toy").map((path) => readFileSync(path, "utf8"));
  assert.ok(examples.length > 0);
  const rare = 'a1 define _var .5 1. 1e-3 2E+4-1 "a # b" <= >= == != & | @ # def "';
  for (const input of [rare, ...examples]) {
    const lines = input.split("\n").map(scoped);
    const dump = execFileSync(process.env.TOYC ?? "toyc", ["-emit=tokens"], { input, encoding: "utf8" });
    const tokens = [...dump.matchAll(/^(\d+):(\d+) +(\w+) +(.+)$/gm)];
    assert.ok(tokens.length > 0);
    for (const [all, line, column, kind, text] of tokens) {
      const found = lines[Number(line) - 1].findLast((token) => token.column <= Number(column));
      assert.match(found.scope, SCOPES.find(([kinds]) => kinds.test(kind))[1], all);
      if (found.scope) assert.equal(found.text, text, all);
    }
  }
  assert.equal(scoped(rare).at(-1).scope, "comment.line.number-sign.toy");
});

test("a word is a keyword only where the parser takes it for one", () => {
  const keywords = (line: string) =>
    scoped(line).filter(({ scope }) => scope.startsWith("keyword.control")).map(({ text }) => text);
  assert.deepEqual(keywords("for x in a { if (x) {} else if -x {} else { while x {} } }"), [
    "for", "in", "if", "else", "if", "else", "while",
  ]);
  assert.deepEqual(keywords("def for(if) { var in = 1; while(1); else = if * 2; }"), []);
});
