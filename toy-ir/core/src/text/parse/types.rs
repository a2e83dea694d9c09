//! Types. Those of unknown dialects are kept as text.

use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, limits};

use super::alias::Aliased;
use super::{Parsed, Parser};
use crate::ir::OTHER_FLOATS;
use crate::{
    AffineExpr, Attribute, AttributeData, Container, Extent, Extents, ScalarKind, Shaped, Type,
    TypeData,
};

/// MLIR's own limit.
const WIDEST_INTEGER: u32 = (1 << 24) - 1;

impl Parser<'_, '_> {
    pub fn ty(&mut self) -> Parsed<Type> {
        self.nested(|parser| match parser.peek() {
            b'!' => parser.dialect_type(),
            b'(' => {
                let (mut inputs, mut results) = (Vec::new(), Vec::new());
                parser.function_type(&mut inputs, &mut results)?;
                Ok(parser.ir.function_type(inputs, results))
            }
            _ if parser.at("tensor<") || parser.at("memref<") => {
                parser.repeated_type(Self::builtin_type)
            }
            _ => parser.builtin_type(),
        })
    }

    pub(super) fn function_type(
        &mut self,
        inputs: &mut impl Extend<Type>,
        results: &mut impl Extend<Type>,
    ) -> Parsed<()> {
        self.list("(", ")", |parser| parser.ty().map(|ty| inputs.extend([ty])))?;
        self.expect("->")?;
        let mut result = |parser: &mut Self| parser.ty().map(|ty| results.extend([ty]));
        if self.at("(") { self.list("(", ")", result).map(drop) } else { result(self) }
    }

    fn dialect_type(&mut self) -> Parsed<Type> {
        let start = self.position;
        if let Some(Aliased::Type(ty)) = self.alias_use(b'!')? {
            return Ok(ty);
        }
        let data = match self.parametric(|dialect| dialect.types)? {
            Some(parametric) => TypeData::Dialect(parametric),
            None => TypeData::Opaque(self.kept_text(start).into()),
        };
        Ok(self.ir.intern_type(data))
    }

    fn builtin_type(&mut self) -> Parsed<Type> {
        let word = self.peek_identifier();
        let Some(known) = WordMeaning::of(word) else {
            let words = ["tensor", "memref", "vector", "complex", "tuple", "index", "none"];
            return Err(self.expected("a type").maybe_help(did_you_mean(word, words.into_iter())));
        };
        self.advance(word.len());
        let data = match known {
            WordMeaning::Predefined(ty) => return Ok(ty),
            WordMeaning::Container(container) => return self.shaped_type(container),
            WordMeaning::Whole(data) => data,
            WordMeaning::Tuple => TypeData::Tuple(self.list("<", ">", Self::ty)?),
            WordMeaning::Complex => {
                self.expect("<")?;
                let part = self.element_type("complex")?;
                self.expect(">").map(|()| TypeData::Complex(part))?
            }
        };
        Ok(self.ir.intern_type(data))
    }

    fn shaped_type(&mut self, container: Container) -> Parsed<Type> {
        self.expect("<")?;
        let extents = match container != Container::Vector && self.eat("*") {
            true => self.times().map(|()| None)?,
            false => Some(self.extents(container)?),
        };
        let element = self.element_type(container.keyword())?;
        let most_attributes = match (container, &extents) {
            (Container::MemRef, Some(_)) => 2,
            (Container::MemRef, None) | (Container::Tensor, Some(_)) => 1,
            _ => 0,
        };
        let mut attributes = Vec::new();
        while attributes.len() < most_attributes && self.eat(",") {
            attributes.push(self.attribute()?);
        }
        self.expect(">")?;
        if container == Container::MemRef {
            let rank = extents.as_ref().map(Extents::len);
            attributes.retain(|&attribute| !self.is_memref_default(attribute, rank));
        }
        Ok(self.ir.shaped_type(Shaped { container, extents, element, attributes }))
    }

    fn extents(&mut self, container: Container) -> Parsed<Extents> {
        let start = self.position;
        let mut extents = Extents::new();
        loop {
            extents.push(match (self.peek(), container) {
                (b'0'..=b'9', _) => Extent::Fixed(self.integer()?),
                (b'?', Container::Tensor | Container::MemRef) => {
                    self.expect("?").map(|()| Extent::Dynamic)?
                }
                (b'[', Container::Vector) => {
                    let extent = self.expect("[").and_then(|()| self.integer())?;
                    self.expect("]").map(|()| Extent::Scalable(extent))?
                }
                _ => return Ok(extents),
            });
            self.times()?;
            if extents.len() > limits::RANK {
                return Err(Diagnostic::error(self.since(start), limits::rank_exceeded()));
            }
        }
    }

    /// The `x` after a dimension, which may run on into the next word.
    fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return Err(self.expected("`x` and then the element type"));
        }
        self.advance(1);
        Ok(())
    }

    fn element_type(&mut self, holder: &str) -> Parsed<Type> {
        let start = self.position;
        let element = self.ty()?;
        let fits = match (self.ir.scalar(element), self.ir.type_data(element)) {
            (Some(scalar), _) => holder != "complex" || scalar.kind != ScalarKind::Index,
            (_, TypeData::Dialect(_) | TypeData::Opaque(_)) => holder != "complex",
            (_, TypeData::Complex(_)) => matches!(holder, "tensor" | "memref"),
            _ => matches!(
                (holder, self.ir.shaped(element).map(|inner| inner.container)),
                ("tensor" | "memref", Some(Container::Vector))
                    | ("memref", Some(Container::MemRef))
            ),
        };
        if fits {
            return Ok(element);
        }
        let message = format!("a {holder} cannot hold `{}`", self.ir.spell_type(element));
        Err(Diagnostic::error(self.since(start), message))
    }

    /// The identity layout and memory space 0 go without saying.
    fn is_memref_default(&self, attribute: Attribute, rank: Option<usize>) -> bool {
        match self.ir.attribute_data(attribute) {
            AttributeData::Integer { value, .. } => *value == 0,
            AttributeData::AffineMap(map) => {
                Some(map.dimensions) == rank
                    && map.symbols == 0
                    && map.results.iter().cloned().eq((0..map.dimensions).map(AffineExpr::Variable))
            }
            _ => false,
        }
    }
}

/// What the word that starts a builtin type says.
enum WordMeaning {
    Predefined(Type),
    Whole(TypeData),
    Container(Container),
    Complex,
    Tuple,
}

impl WordMeaning {
    fn of(word: &str) -> Option<WordMeaning> {
        Some(match word {
            "f64" => Self::Predefined(Type::F64),
            "f32" => Self::Predefined(Type::F32),
            "index" => Self::Predefined(Type::INDEX),
            "tensor" => Self::Container(Container::Tensor),
            "memref" => Self::Container(Container::MemRef),
            "vector" => Self::Container(Container::Vector),
            "complex" => Self::Complex,
            "tuple" => Self::Tuple,
            "none" => Self::Whole(TypeData::None),
            _ => Self::Whole(integer_type(word).or_else(|| other_float_type(word))?),
        })
    }
}

fn integer_type(word: &str) -> Option<TypeData> {
    let (sign, width) = word.split_once('i')?;
    let bits = width.parse().ok().filter(|&bits| bits <= WIDEST_INTEGER)?;
    match sign {
        "" => Some(TypeData::Integer { bits }),
        "s" => Some(TypeData::SignedInteger { bits }),
        "u" => Some(TypeData::UnsignedInteger { bits }),
        _ => None,
    }
}

fn other_float_type(word: &str) -> Option<TypeData> {
    let &(name, bits) = OTHER_FLOATS.iter().find(|(name, _)| *name == word)?;
    Some(TypeData::OtherFloat { name, bits })
}
