// Splits lines into tokens, for colouring and for pointing. Each kind is a class in the style sheet.

const string = /"(?:[^"\\]|\\.)*"?/;
const number = /0x\w+|\.?\d[\d.]*(?:[eE][-+]?\d+)?/;

const GRAMMARS = {
  toy: grammar({
    comment: /#.*/,
    string: /"[^"]*"?/,
    keyword: /(?:def|struct|var|return|for|in|while|if|else)\b/,
    op: /\w+(?=\()|[-+*\/@]/,
    // A row of a literal is one token, or data would make a great many.
    number: new RegExp(/\[[-+\d.eE,\s\[]*\]*|/.source + number.source),
  }),
  ast: grammar({
    comment: /(?<= )@\S.*:\d+:\d+$|\/\/.*/,
    string,
    keyword: /(?<=^ *)[A-Za-z]+(?: Literal)?/,
    symbol: /'\w+'/,
    type: /<[\w, ]*>/,
    number,
  }),
  mlir: grammar({
    comment: /\/\/.*|loc\(.*/,
    op: /"\w+\.[\w.]+"(?=\()|[a-z_]\w*\.[\w.]+|(?:module|return|call)\b/,
    string,
    value: /[%^][\w$.#-]+/,
    symbol: /@[\w$.]+/,
    type: /(?:tensor|memref|vector)<[^<>]*>|![\w.]+|(?:[if]\d+|index)\b/,
    keyword: /(?:private|internal|constant|dense|to|step|attributes)\b/,
    number,
  }),
  llvm: grammar({
    comment: /;.*/,
    string: /c?"[^"]*"?/,
    value: /%[\w$.-]+|^[\w$.-]+:/,
    symbol: /@[\w$.-]+/,
    type: /(?:i\d+|double|float|ptr|void|label)\b/,
    keyword: /^[a-z_]+/,
    op: /(?<=^ +(?:%\S+ = )?)(?:tail )?[a-z]+/,
    number,
  }),
};

function grammar(kinds) {
  const groups = Object.entries(kinds).map(([kind, pattern]) => `(?<${kind}>${pattern.source})`);
  return new RegExp([...groups, /(?<plain>\w+|\s+|[^])/.source].join("|"), "gu");
}

// The compiler counts in bytes of UTF-8, so the tokens' `start` and `end` do too.
export function tokenize(line, syntax, start) {
  const tokens = [];
  const add = (kind, text, bytes = byteLength(text)) => {
    tokens.push({ kind, text, start, end: (start += bytes) });
  };
  const whole = line.text + (line.gap?.tail ?? "");
  for (const { 0: text, index, groups } of whole.matchAll(GRAMMARS[syntax])) {
    const kind = Object.keys(groups).find((kind) => groups[kind]);
    const beforeGap = line.text.length - index;
    if (beforeGap < 0 || beforeGap >= text.length) {
      add(kind, text);
    } else {
      add(kind, text.slice(0, beforeGap));
      add("gap", `${counted(line.gap.bytes, "byte")} left out`, line.gap.bytes);
      add(kind, text.slice(beforeGap));
    }
  }
  return tokens;
}

function byteLength(text) {
  return /^[ -~]*$/.test(text) ? text.length : new TextEncoder().encode(text).length;
}

export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}
