//! The symbols that are mentioned in ways that no definition explains. What an unknown op or an
//! annotation does with `@f` cannot be told, so `@f` has to stay.

use cranelift_entity::EntitySet;
use rustc_hash::FxHashSet;

use crate::builtin::Module;
use crate::text::symbols_in;
use crate::{Attribute, AttributeData, Ir, Parameter, Parametric, Type, TypeData};

pub fn mentioned_symbols(module: &Module) -> FxHashSet<String> {
    let ir = &module.ir;
    let found = symbols_in(&module.aliases).collect();
    let mut search = Search { ir, attributes: EntitySet::new(), types: EntitySet::new(), found };
    for op in ir.walk(module.op) {
        search.attribute(ir.attributes(op));
        match &ir.def(op).symbol_use {
            None => search.attribute(ir.properties(op)),
            Some(symbol_use) => {
                for (name, value) in ir.entries(ir.properties(op)) {
                    if name != symbol_use.property {
                        search.attribute(*value);
                    }
                }
            }
        }
        let arguments = ir.nested_blocks(op).flat_map(|block| ir.argument_types(block));
        ir.result_types(op).chain(arguments).for_each(|ty| search.ty(ty));
    }
    search.found
}

struct Search<'ir> {
    ir: &'ir Ir,
    /// Those that have been searched.
    attributes: EntitySet<Attribute>,
    types: EntitySet<Type>,
    found: FxHashSet<String>,
}

impl Search<'_> {
    fn attribute(&mut self, attribute: Attribute) {
        if !self.attributes.insert(attribute) {
            return;
        }
        match self.ir.attribute_data(attribute) {
            AttributeData::Symbol(name) => _ = self.found.insert(name.to_string()),
            AttributeData::Opaque(text) | AttributeData::Typed { text, .. } => {
                self.found.extend(symbols_in(text));
            }
            AttributeData::Type(ty) => self.ty(*ty),
            AttributeData::Array(items) => items.iter().for_each(|&item| self.attribute(item)),
            AttributeData::Dictionary(entries) => {
                entries.iter().for_each(|&(_, value)| self.attribute(value));
            }
            AttributeData::Dialect(parametric) => self.parametric(parametric),
            _ => {}
        }
    }

    fn ty(&mut self, ty: Type) {
        if !self.types.insert(ty) {
            return;
        }
        match self.ir.type_data(ty) {
            TypeData::Opaque(text) => self.found.extend(symbols_in(text)),
            TypeData::Dialect(parametric) => self.parametric(parametric),
            TypeData::Tuple(types) => types.iter().for_each(|&ty| self.ty(ty)),
            TypeData::Function { inputs, results } => {
                inputs.iter().chain(results).for_each(|&ty| self.ty(ty));
            }
            _ if let Some(shaped) = self.ir.shaped(ty) => {
                self.ty(shaped.element);
                shaped.attributes.into_iter().for_each(|attribute| self.attribute(attribute));
            }
            _ => {}
        }
    }

    fn parametric(&mut self, parametric: &Parametric) {
        for parameter in &parametric.parameters {
            match *parameter {
                Parameter::Type(ty) => self.ty(ty),
                Parameter::Attribute(attribute) => self.attribute(attribute),
                _ => {}
            }
        }
    }
}
