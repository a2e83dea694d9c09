//! Words to a document, in which the `pretty` library chooses the line breaks.

use pretty::{Arena, Doc, DocAllocator, DocBuilder};
use toy_ast::Token;

use crate::words::{Role, Word};

type Layout<'a> = DocBuilder<'a, Arena<'a>>;

const INDENT: isize = 2;
/// Deeper brackets are not indented further, so the output stays in proportion to the input.
const MAX_INDENTED_DEPTH: usize = 32;

pub fn lay_out(words: &[Word], width: usize) -> String {
    let arena = Arena::new();
    let mut printer = Printer { arena: &arena, words, next: 0, depth: 0 };
    let items = printer.statements();
    items.append(printer.comments(true)).pretty(width).to_string()
}

struct Printer<'a> {
    arena: &'a Arena<'a>,
    words: &'a [Word<'a>],
    next: usize,
    /// The brackets that are open.
    depth: usize,
}

impl<'a> Printer<'a> {
    fn peek(&self) -> Word<'a> {
        self.words[self.next]
    }

    fn take(&mut self) -> Layout<'a> {
        self.next += 1;
        self.arena.text(self.words[self.next - 1].text)
    }

    /// Each on a line of its own, up to a `}` or the end. Items and fields count as statements.
    fn statements(&mut self) -> Layout<'a> {
        let mut all = self.arena.nil();
        let mut is_first = true;
        while !self.peek().is_closer() {
            let word = self.peek();
            all += self.comments(!is_first);
            let last_lines =
                word.gap.split('\n').rev().skip(1).take_while(|line| !line.contains('#'));
            let blank_lines = last_lines.count().saturating_sub(usize::from(!word.has_comment()));
            if blank_lines > 0 && (!is_first || word.has_comment()) {
                all += self.arena.hardline();
            }
            all += self.arena.hardline().append(self.statement());
            is_first = false;
        }
        all
    }

    fn statement(&mut self) -> Layout<'a> {
        let mut all = self.run();
        while self.peek().role == Role::OpensBlock {
            all += self.gap_or(self.arena.space());
            all += self.block();
            if self.words[self.next - 1].role == Role::EndsStatement {
                return all;
            }
            all += self.gap_or(self.arena.space());
            all += self.run();
        }
        all + self.gap_or(self.arena.nil()).nest(INDENT) + self.take()
    }

    fn block(&mut self) -> Layout<'a> {
        let open = self.take();
        let is_empty = self.peek().is_closer();
        if is_empty && !self.peek().has_comment() {
            return open + self.take();
        }
        let body = self.inside(|this| this.statements() + this.comments(!is_empty));
        open + self.indented(body) + self.arena.hardline() + self.take()
    }

    /// Words up to a comma, a closer, a block or a `;`. A long run breaks before an operator.
    fn run(&mut self) -> Layout<'a> {
        let mut all = self.operand();
        while self.peek().role == Role::Infix {
            let gap = self.gap_or(self.arena.line());
            let operation = gap + self.operand();
            all += self.indented(operation.group());
        }
        all
    }

    fn operand(&mut self) -> Layout<'a> {
        let mut all = self.word_or_list();
        let mut is_in_shape = false;
        loop {
            let (before, word) = (self.words[self.next - 1], self.peek());
            is_in_shape ^= before.role == Role::Shape;
            if word.is_closer()
                || matches!(word.role, Role::Infix | Role::OpensBlock | Role::EndsStatement)
                || word.token == Token::Comma && !is_in_shape
            {
                return all;
            }
            let space =
                if word.is_spaced_from(before) { self.arena.space() } else { self.arena.nil() };
            all += self.indented(self.gap_or(space));
            all += self.word_or_list();
        }
    }

    fn word_or_list(&mut self) -> Layout<'a> {
        let (opener, open) = (self.peek().token, self.take());
        if !matches!(opener, Token::OpenParen | Token::OpenBracket | Token::OpenBrace) {
            return open;
        }
        let (first, nil) = (self.peek(), self.arena.nil());
        if first.is_closer() && !first.has_comment() {
            return open + self.take();
        }
        let starts_with_literal = matches!(first.token, Token::OpenBracket | Token::OpenBrace);
        let holds_rows = opener == Token::OpenBracket && starts_with_literal;
        let leading = self.comments(false);
        let (entries, count) = self.inside(|this| this.entries(opener, holds_rows));
        let has_comment = first.has_comment() || self.peek().has_comment();
        let trailing = if count > 0 { self.comments(true) } else { nil };

        // A literal stays beside its brackets, so that its rows line up.
        let body = match opener {
            Token::OpenParen if !has_comment && starts_with_literal && count == 1 => entries,
            Token::OpenBracket | Token::OpenBrace if !has_comment => {
                if self.depth < MAX_INDENTED_DEPTH { entries.align() } else { entries }
            }
            _ => {
                let edge = if has_comment { self.arena.hardline() } else { self.arena.line_() };
                let entries = if count > 0 { edge.clone() + entries.group() } else { entries };
                self.indented(leading + entries + trailing) + edge
            }
        };
        (open + body + self.take()).group()
    }

    /// Numbers and indices fill their lines. Other entries share one line, or have one each.
    fn entries(&mut self, opener: Token, holds_rows: bool) -> (Layout<'a>, usize) {
        if self.peek().is_closer() {
            return (self.arena.nil(), 0);
        }
        let (mut all, mut count) = (self.run(), 1);
        while self.peek().token == Token::Comma {
            all += self.gap_or(self.arena.nil());
            all += self.take();
            let starts_row = holds_rows && self.peek().gap.contains('\n');
            let gap =
                self.gap_or(if starts_row { self.arena.hardline() } else { self.arena.line() });
            let entry = gap + self.run();
            all += if opener == Token::OpenBracket && !holds_rows { entry.group() } else { entry };
            count += 1;
        }
        (all, count)
    }

    /// What goes before the next word: its comments and a new line, or else `plain`.
    fn gap_or(&self, plain: Layout<'a>) -> Layout<'a> {
        if self.peek().has_comment() { self.comments(true) + self.arena.hardline() } else { plain }
    }

    /// Those before the next word. Each stays at the end of its line, or on a line of its own.
    fn comments(&self, mut allows_blank_line: bool) -> Layout<'a> {
        let mut all = self.arena.nil();
        let mut follows_blank_line = false;
        for (index, line) in self.peek().gap.split('\n').enumerate() {
            let Some(start) = line.find('#') else {
                follows_blank_line = index > 0;
                continue;
            };
            if std::mem::take(&mut follows_blank_line) && allows_blank_line {
                all += self.arena.hardline();
            }
            all += if index == 0 { self.weightless(" ") } else { self.arena.hardline() };
            all += self.weightless(&line[start..]);
            allows_blank_line = true;
        }
        all
    }

    /// A long comment is no reason to break the code before it.
    fn weightless(&self, text: &'a str) -> Layout<'a> {
        let text = DocAllocator::alloc(self.arena, Doc::BorrowedText(text));
        DocBuilder(self.arena, Doc::RenderLen(0, text).into())
    }

    fn inside<T>(&mut self, lay_out: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = lay_out(self);
        self.depth -= 1;
        result
    }

    fn indented(&self, layout: Layout<'a>) -> Layout<'a> {
        if self.depth < MAX_INDENTED_DEPTH { layout.nest(INDENT) } else { layout }
    }
}
