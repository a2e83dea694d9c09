//! Types.

use smallvec::SmallVec;

use super::Printer;
use crate::{Op, Parametric, Shaped, Type, TypeData};

const MAX_KEPT_SPELLING: usize = 256;

impl Printer<'_> {
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        if let Some(spelled) = self.spelled_types.get(&ty) {
            self.buffer.push_str(spelled);
        } else {
            let start = self.buffer.len();
            self.spell_type(ty);
            // Keeping long ones would store a nested type again at each of its levels.
            if self.buffer.len() - start <= MAX_KEPT_SPELLING {
                self.spelled_types.insert(ty, self.buffer[start..].into());
            }
        }
        self
    }

    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) -> &mut Self {
        self.list(types, |printer, ty| _ = printer.ty(ty))
    }

    /// What follows `->`.
    pub fn result_types(&mut self, types: &[Type]) -> &mut Self {
        match *types {
            [ty] if self.ir.signature(ty).is_none() => self.ty(ty),
            _ => self.text("(").types(types.iter().copied()).text(")"),
        }
    }

    pub fn function_type_of(&mut self, op: Op) -> &mut Self {
        let results: SmallVec<Type, 2> = self.ir.result_types(op).collect();
        self.function_type(self.ir.operand_types(op), &results)
    }

    pub(super) fn parametric(&mut self, sigil: &str, parametric: &Parametric) -> &mut Self {
        self.text(sigil).text(parametric.def.name);
        (parametric.def.print)(self, &parametric.parameters);
        self
    }

    fn function_type(&mut self, inputs: impl Iterator<Item = Type>, results: &[Type]) -> &mut Self {
        self.text("(").types(inputs).text(") -> ").result_types(results)
    }

    fn spell_type(&mut self, ty: Type) -> &mut Self {
        match self.ir.type_data(ty) {
            TypeData::F64 => self.text("f64"),
            TypeData::F32 => self.text("f32"),
            TypeData::Index => self.text("index"),
            TypeData::Integer { bits } => self.text("i").display(bits),
            TypeData::OtherFloat { name, .. } => self.text(name),
            TypeData::SignedInteger { bits } => self.text("si").display(bits),
            TypeData::UnsignedInteger { bits } => self.text("ui").display(bits),
            TypeData::None => self.text("none"),
            TypeData::Complex(part) => self.text("complex<").ty(*part).text(">"),
            TypeData::Tuple(types) => self.text("tuple<").types(types.iter().copied()).text(">"),
            TypeData::Tensor { .. }
            | TypeData::MemRef { .. }
            | TypeData::Vector { .. }
            | TypeData::Shaped(_) => {
                self.shaped(self.ir.shaped(ty).expect("these are the shaped types"))
            }
            TypeData::Function { inputs, results } => {
                self.function_type(inputs.iter().copied(), results)
            }
            TypeData::Dialect(parametric) => self.parametric("!", parametric),
            TypeData::Opaque(text) => {
                let alias = self.aliases().and_then(|spellings| spellings.type_aliases.get(&ty));
                self.text(alias.unwrap_or(text))
            }
        }
    }

    fn shaped(&mut self, shaped: Shaped) -> &mut Self {
        self.text(shaped.container.keyword()).text("<");
        match shaped.extents {
            Some(extents) => extents.iter().for_each(|extent| _ = self.display(extent).text("x")),
            None => _ = self.text("*x"),
        }
        self.ty(shaped.element);
        for attribute in shaped.attributes {
            self.text(", ").attribute_without_default_type(attribute);
        }
        self.text(">")
    }
}
