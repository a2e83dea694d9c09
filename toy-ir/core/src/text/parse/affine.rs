//! `affine_map<...>`, `affine_set<...>` and `strided<...>`. A set is checked, but kept as text.

use rustc_hash::FxHashMap;
use toy_source::{Diagnostic, Span};

use super::{Parsed, Parser};
use crate::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::{AffineExpr, AffineMap, StridedLayout};

/// Code that walks an expression recurses. A longer one is kept as text.
const MAX_OPERATORS: usize = 256;

/// The dimensions and then the symbols, by name, each with its number and its place.
#[derive(Default)]
struct Variables<'s> {
    by_name: FxHashMap<&'s str, (usize, Span)>,
    dimensions: usize,
}

/// The state of reading one expression.
struct Expression<'a, 'ir, 's> {
    variable: &'a mut dyn FnMut(&mut Parser<'ir, 's>) -> Parsed<usize>,
    operators: usize,
}

impl<'ir, 's> Parser<'ir, 's> {
    /// `variable` reads one and gives its position. `None` if the expression is too long to store.
    pub fn affine_expression(
        &mut self,
        variable: &mut dyn FnMut(&mut Self) -> Parsed<usize>,
    ) -> Parsed<Option<AffineExpr>> {
        let mut expression = Expression { variable, operators: 0 };
        let sum = expression.sum(self)?;
        Ok((expression.operators <= MAX_OPERATORS).then_some(sum))
    }

    pub(super) fn affine_map(&mut self) -> Parsed<Option<AffineMap>> {
        self.expect("affine_map <")?;
        let variables = self.variables()?;
        let results = self.list("-> (", ")", |parser| parser.expression_of(&variables))?;
        self.expect(">")?;
        let Variables { by_name, dimensions } = variables;
        let results = results.into_iter().collect::<Option<_>>();
        Ok(results.map(|results| AffineMap {
            dimensions,
            symbols: by_name.len() - dimensions,
            results,
        }))
    }

    pub(super) fn affine_set(&mut self) -> Parsed<()> {
        self.expect("affine_set <")?;
        let variables = self.variables()?;
        self.list(": (", ")", |parser| {
            parser.expression_of(&variables)?;
            let comparison = parser.eat_any_keyword(&[">", "<", "="]);
            comparison.ok_or_else(|| parser.expected("`>=`, `<=` or `==`"))?;
            parser.expect("=")?;
            parser.expression_of(&variables).map(drop)
        })?;
        self.expect(">")
    }

    pub(super) fn strided_layout(&mut self) -> Parsed<StridedLayout> {
        let number = |parser: &mut Self| match parser.eat("?") {
            true => Ok(None),
            false => parser.integer().map(Some),
        };
        let strides = self.list("strided < [", "]", number)?;
        let mut offset = Some(0);
        if self.eat(",") {
            self.expect("offset :")?;
            offset = number(self)?;
        }
        self.expect(">").map(|()| StridedLayout { strides, offset })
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

    fn expression_of(&mut self, variables: &Variables) -> Parsed<Option<AffineExpr>> {
        self.affine_expression(&mut |parser| {
            let span = parser.here();
            let name = parser.identifier("a dimension, a symbol or a number")?;
            let unknown =
                || Diagnostic::error(span, format!("there is no dimension or symbol `{name}`"));
            Ok(variables.by_name.get(name).ok_or_else(unknown)?.0)
        })
    }
}

impl<'ir, 's> Expression<'_, 'ir, 's> {
    fn sum(&mut self, parser: &mut Parser<'ir, 's>) -> Parsed<AffineExpr> {
        let mut sum = self.product(parser)?;
        while let Some(sign) = parser.eat_any_keyword(&["+", "-"]) {
            let term = self.product(parser)?;
            sum = self.combine(sum, Add, if sign == "-" { term.negated() } else { term });
        }
        Ok(sum)
    }

    fn product(&mut self, parser: &mut Parser<'ir, 's>) -> Parsed<AffineExpr> {
        let mut product = self.operand(parser)?;
        while let Some(operator) =
            [Mul, FloorDiv, CeilDiv, Mod].into_iter().find(|each| parser.eat(each.keyword()))
        {
            let factor = self.operand(parser)?;
            product = self.combine(product, operator, factor);
        }
        Ok(product)
    }

    fn operand(&mut self, parser: &mut Parser<'ir, 's>) -> Parsed<AffineExpr> {
        let sign = usize::from(parser.at("-"));
        if parser.count_from(sign, |byte| byte.is_ascii_digit()) > 0 {
            parser.integer().map(AffineExpr::Constant)
        } else if parser.eat("-") {
            self.operators += 1;
            parser.nested(|parser| self.operand(parser)).map(AffineExpr::negated)
        } else if parser.eat("(") {
            let inner = parser.nested(|parser| self.sum(parser))?;
            parser.expect(")").map(|()| inner)
        } else {
            (self.variable)(parser).map(AffineExpr::Variable)
        }
    }

    fn combine(
        &mut self,
        left: AffineExpr,
        operator: AffineOperator,
        right: AffineExpr,
    ) -> AffineExpr {
        self.operators += 1;
        if self.operators > MAX_OPERATORS { left } else { left.combine(operator, right) }
    }
}
