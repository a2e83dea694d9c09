//! Types. Those that no pass looks into are kept as text.

use toy_source::Diagnostic;

use super::alias::Aliased;
use super::{Parsed, Parser};
use crate::{Dialect, Parametric, ParametricDef, Shape, Type, TypeData};

impl Parser<'_, '_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        self.nested(|parser| {
            let start = parser.position;
            if let Some(Aliased::Type(ty)) = parser.alias_use(b'!')? {
                return Ok(ty);
            }
            let data = match parser.type_data()? {
                Some(data) => data,
                None => TypeData::Opaque(parser.kept_text(start).into()),
            };
            Ok(parser.ir.intern_type(data))
        })
    }

    pub(super) fn function_type(&mut self) -> Parsed<(Vec<Type>, Vec<Type>)> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        Ok((inputs, if self.at("(") { self.list("(", ")", Self::ty)? } else { vec![self.ty()?] }))
    }

    /// `!dialect.name<...>` or `#dialect.name<...>`. `None` if it has to be kept as text.
    pub(super) fn parametric(
        &mut self,
        defs: fn(&Dialect) -> &'static [&'static ParametricDef],
    ) -> Parsed<Option<Parametric>> {
        let span = self.here();
        let written = self.sigil_name(self.peek(), "a type or an attribute")?;
        let (name, name_end) = (&written[1..], self.previous_end);
        let dialect = self.dialect(name);
        let may_be_unknown = dialect.map_or(self.options.allow_unregistered, |d| d.partial);
        match dialect.and_then(|dialect| defs(dialect).iter().find(|def| def.name == name)) {
            Some(def) => match (def.parse)(self) {
                Ok(parameters) => return Ok(Some(Parametric { def, parameters })),
                Err(error) if !may_be_unknown => return Err(error),
                Err(_) => self.jump_to(name_end),
            },
            None if may_be_unknown => {}
            None => {
                let help = "pass `-allow-unregistered-dialect` to let other dialects through";
                return Err(Diagnostic::error(span, format!("there is no `{written}`"))
                    .maybe_help(dialect.is_none().then_some(help)));
            }
        }
        if self.at("<") {
            self.balanced()?;
        }
        Ok(None)
    }

    /// `None` if the type has been skipped, to be kept as text.
    fn type_data(&mut self) -> Parsed<Option<TypeData>> {
        if self.at("!") {
            return Ok(self.parametric(|dialect| dialect.types)?.map(TypeData::Dialect));
        }
        if self.at("(") {
            let (inputs, results) = self.function_type()?;
            return Ok(Some(TypeData::Function { inputs, results }));
        }
        let word = self.peek_identifier();
        let width = |prefix| word.strip_prefix(prefix).and_then(|bits| bits.parse::<u32>().ok());
        let is_float = word.trim_start_matches(['b', 't']).strip_prefix('f');
        let is_float = is_float.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        let data = match (word, width("i")) {
            ("f64", _) => Some(TypeData::F64),
            ("f32", _) => Some(TypeData::F32),
            ("index", _) => Some(TypeData::Index),
            (_, Some(bits)) => Some(TypeData::Integer { bits }),
            ("tensor" | "memref" | "vector", _) => return self.shaped_type(word),
            ("complex" | "tuple", _) => {
                self.advance(word.len());
                return self.balanced().map(|_| None);
            }
            _ if word == "none" || is_float || width("si").or(width("ui")).is_some() => None,
            _ => return Err(self.expected("a type")),
        };
        self.advance(word.len());
        Ok(data)
    }

    fn shaped_type(&mut self, keyword: &str) -> Parsed<Option<TypeData>> {
        self.advance(keyword.len());
        let body = self.position;
        self.expect("<")?;
        let is_unranked = self.eat("*");
        let mut shape = Shape::new();
        if is_unranked {
            self.times()?;
        }
        while !is_unranked && self.peek().is_ascii_digit() {
            shape.push(self.integer()?);
            self.times()?;
            if shape.len() > toy_source::limits::RANK {
                return Err(Diagnostic::error(
                    self.since(body),
                    toy_source::limits::rank_exceeded(),
                ));
            }
        }
        if !self.at("?") && !self.at("[") {
            let element = self.ty()?;
            if !self.at(",") {
                self.expect(">")?;
                return Ok(match (keyword, is_unranked) {
                    ("tensor", _) => {
                        Some(TypeData::Tensor { shape: (!is_unranked).then_some(shape), element })
                    }
                    ("vector", false) => Some(TypeData::Vector { shape, element }),
                    (_, false) => Some(TypeData::MemRef { shape, element }),
                    (_, true) => None,
                });
            }
        }
        // Dynamic dimensions, encodings and layouts.
        self.jump_to(body);
        self.balanced().map(|_| None)
    }

    /// The `x` after a dimension, which may run on into the next word.
    fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x` and then the element type"));
        }
        self.advance(1);
        Ok(())
    }
}
