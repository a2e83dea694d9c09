//! The functions and the data that generated code refers to. A module gets only those that it uses.

use indexmap::IndexMap;
use ir_core::builtin::Module;
use ir_core::function::{Signature, insert_function};
use ir_core::{
    Attribute, Builder, EntitySet, Ir, Location, Op, Place, Source, Type, Value, Verdict,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::dialects::llvm;
use crate::symbol_names::SymbolNames;

pub struct Symbols {
    pub names: SymbolNames,
    source: Option<Source>,
    /// Functions of the C library, of the run-time library and of LLVM, each with its linkage.
    declared: IndexMap<String, (Signature, &'static str), FxBuildHasher>,
    /// By value.
    globals: IndexMap<Attribute, (String, Type), FxBuildHasher>,
    /// The loaded buffers that are a table of the addresses of their layers.
    pub layered: EntitySet<Value>,
    /// The functions that end the program, by the routine that each calls.
    pub failures: FxHashMap<&'static str, String>,
}

impl Symbols {
    pub fn new(module: &Module) -> Symbols {
        let (names, source) = (SymbolNames::new(module), module.source.clone());
        Symbols {
            names,
            source,
            declared: IndexMap::default(),
            globals: IndexMap::default(),
            failures: FxHashMap::default(),
            layered: EntitySet::new(),
        }
    }

    pub fn declare(
        &mut self,
        name: &str,
        linkage: &'static str,
        signature: impl FnOnce() -> Signature,
    ) {
        if !self.declared.contains_key(name) {
            self.declared.insert(name.to_owned(), (signature(), linkage));
        }
    }

    /// `FILE:LINE:COLUMN`
    pub fn place(&self, ir: &Ir, op: Op) -> Option<String> {
        let source = self.source.as_ref()?;
        let position = source.position(ir.span(op).start);
        Some(format!("{}:{}:{}", source.name(), position.line, position.column))
    }

    /// A reference to a global that holds `text` as a C string.
    pub fn text(&mut self, ir: &mut Ir, text: &str) -> Attribute {
        let value = ir.string_attribute(&format!("{text}\0"));
        let ty = llvm::array_type(ir, text.len() as u64 + 1, Type::I8);
        self.global(ir, value, ty, |names| match text {
            // As the tutorial names them.
            "%f " => "frmt_spec".to_owned(),
            "\n" => "nl".to_owned(),
            _ => names.fresh("toy_text"),
        })
    }

    /// A reference to a global that holds the extents as numbers.
    pub fn shape(&mut self, ir: &mut Ir, shape: &[u64]) -> Attribute {
        let numbers: Vec<f64> = shape.iter().map(|&extent| extent as f64).collect();
        let tensor = ir.tensor_type(&[shape.len() as u64]);
        let (value, ty) = (
            ir.dense_attribute(tensor, &numbers),
            llvm::array_type(ir, shape.len() as u64, Type::F64),
        );
        self.global(ir, value, ty, |names| names.fresh("toy_shape"))
    }

    /// Adds all that has been used to the top of the module.
    pub fn define(self, module: &mut Module) -> Verdict {
        let top = Place::Start(module.body());
        let mut builder = Builder::new(&mut module.ir, top, Location::UNKNOWN);
        for (value, (name, ty)) in self.globals {
            llvm::insert_global(&mut builder, &name, "internal", ty, Some(value));
        }
        for (name, (signature, linkage)) in self.declared {
            let ty = llvm::function_type(&mut builder, &signature);
            let function = insert_function(&mut builder, &llvm::FUNC, &name, ty, None);
            let linkage = llvm::linkage_attribute(&mut builder, linkage);
            builder.annotate(function, "linkage", linkage);
        }
        refuse_clashes(module)
    }

    fn global(
        &mut self,
        ir: &mut Ir,
        value: Attribute,
        ty: Type,
        name: impl FnOnce(&mut SymbolNames) -> String,
    ) -> Attribute {
        ir.symbol_attribute(
            &self.globals.entry(value).or_insert_with(|| (name(&mut self.names), ty)).0,
        )
    }
}

/// Only a listing that was written by hand can have one of these names.
fn refuse_clashes(module: &Module) -> Verdict {
    let ir = &module.ir;
    let mut seen = rustc_hash::FxHashSet::default();
    for op in ir.ops(module.body()) {
        let name = ir.symbol_name(op).unwrap_or_default();
        if !seen.insert(name) {
            return Err(ir.error(op, format!("generated code needs the name `@{name}`")));
        }
    }
    Ok(())
}
