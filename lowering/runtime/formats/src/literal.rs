//! Python's literals, as far as a `.npy` header needs them. Nothing nests, so nothing recurses.

use std::str::FromStr;

pub struct Cursor<'a> {
    rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Cursor { rest: text }
    }

    pub fn is_at_end(&self) -> bool {
        self.rest.trim_ascii_start().is_empty()
    }

    pub fn eat(&mut self, word: &str) -> bool {
        self.rest.trim_ascii_start().strip_prefix(word).map(|rest| self.rest = rest).is_some()
    }

    pub fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    pub fn string(&mut self) -> Option<&'a str> {
        let quote = ["'", "\"", "u'", "u\""].into_iter().find(|quote| self.eat(quote))?;
        let (text, rest) = self.rest.split_once(quote.trim_start_matches('u'))?;
        self.rest = rest;
        (!text.contains(['\\', '\n'])).then_some(text)
    }

    pub fn boolean(&mut self) -> Option<bool> {
        if self.eat("True") { Some(true) } else { self.expect("False").map(|()| false) }
    }

    pub fn tuple(&mut self) -> Option<Vec<u64>> {
        self.expect("(")?;
        let mut items = Vec::new();
        while !self.eat(")") {
            items.push(self.integer()?);
            if !self.eat(",") {
                // `(3)` is a number in brackets.
                return (items.len() > 1 && self.eat(")")).then_some(items);
            }
        }
        Some(items)
    }

    fn integer(&mut self) -> Option<u64> {
        let text = self.rest.trim_ascii_start();
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &text[..text.len() - rest.len()];
        // Python 2 wrote a shape as `(2L, 3L)`.
        self.rest = rest.trim_prefix('L');
        // Python refuses `024`, which keeps `(1,024, 3)` from being three extents.
        u64::from_str(digits).ok().filter(|&number| number == 0 || !digits.starts_with('0'))
    }
}
