//! `affine_map<...>`, `affine_set<...>` and `strided<...>`. All are checked, but only a map without
//! arithmetic is stored as more than its text.

use rustc_hash::FxHashMap;
use toy_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::{AffineMap, Subscript};

/// The dimensions and then the symbols, by name, each with its number and its place.
#[derive(Default)]
struct Variables<'s> {
    by_name: FxHashMap<&'s str, (usize, Span)>,
    dimensions: usize,
}

impl<'s> Parser<'_, 's> {
    /// `None` if the map has symbols or arithmetic.
    pub(super) fn affine_map(&mut self) -> Parsed<Option<AffineMap>> {
        self.expect("affine_map <")?;
        let variables = self.variables()?;
        let results = self.list("-> (", ")", |parser| parser.affine_expression(&variables))?;
        self.expect(">")?;
        let Variables { by_name, dimensions } = variables;
        let results = results.into_iter().collect::<Option<_>>();
        let results = results.filter(|_| by_name.len() == dimensions);
        Ok(results.map(|results| AffineMap { dimensions, results }))
    }

    pub(super) fn affine_set(&mut self) -> Parsed<()> {
        self.expect("affine_set <")?;
        let variables = self.variables()?;
        self.list(": (", ")", |parser| {
            parser.affine_expression(&variables)?;
            let comparison = parser.eat_any_keyword(&[">", "<", "="]);
            comparison.ok_or_else(|| parser.expected("`>=`, `<=` or `==`"))?;
            parser.expect("=")?;
            parser.affine_expression(&variables).map(drop)
        })?;
        self.expect(">")
    }

    /// `strided<[4, ?], offset: 2>`
    pub(super) fn strided_layout(&mut self) -> Parsed<()> {
        let stride = |parser: &mut Self| match parser.eat("?") {
            true => Ok(()),
            false => parser.integer::<i64>().map(drop),
        };
        self.list("strided < [", "]", stride)?;
        if self.eat(",") {
            self.expect("offset :")?;
            stride(self)?;
        }
        self.expect(">")
    }

    /// `(d0, d1)[s0]`
    fn variables(&mut self) -> Parsed<Variables<'s>> {
        let mut by_name = FxHashMap::default();
        let mut declare = |parser: &mut Self| {
            let span = parser.here();
            let name = parser.identifier("a name such as `d0`")?;
            match by_name.insert(name, (by_name.len(), span)) {
                Some((_, first)) => Err(Diagnostic::redefinition("variable", name, span, first)),
                None => Ok(()),
            }
        };
        let dimensions = self.list("(", ")", &mut declare)?.len();
        if self.at("[") {
            self.list("[", "]", declare)?;
        }
        Ok(Variables { by_name, dimensions })
    }

    /// `None` unless it is one variable or one constant. Nothing is computed, so precedence does
    /// not matter.
    fn affine_expression(&mut self, variables: &Variables) -> Parsed<Option<Subscript<usize>>> {
        let mut alone = self.affine_operand(variables)?;
        while self.eat_any_keyword(&["+", "-", "*", "floordiv", "ceildiv", "mod"]).is_some() {
            self.affine_operand(variables)?;
            alone = None;
        }
        Ok(alone)
    }

    fn affine_operand(&mut self, variables: &Variables) -> Parsed<Option<Subscript<usize>>> {
        let sign = usize::from(self.at("-"));
        if self.count_from(sign, |byte| byte.is_ascii_digit()) > 0 {
            return self.integer().map(|constant| Some(Subscript::Constant(constant)));
        }
        if self.eat("-") {
            return self.nested(|parser| parser.affine_operand(variables)).map(|_| None);
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_expression(variables))?;
            return self.expect(")").map(|()| inner);
        }
        let span = self.here();
        let name = self.identifier("a dimension, a symbol or a number")?;
        match variables.by_name.get(name) {
            Some(&(number, _)) => Ok(Some(Subscript::Variable(number))),
            None => {
                Err(Diagnostic::error(span, format!("there is no dimension or symbol `{name}`")))
            }
        }
    }
}
