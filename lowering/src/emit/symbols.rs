//! The functions and the data that generated code refers to. A module gets only those that it uses.

use indexmap::IndexMap;
use ir_core::builtin::{Module, Processor};
use ir_core::function::{Signature, insert_function};
use ir_core::{Attribute, Builder, Ir, Location, Place, Type, Verdict};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Emitter, Expr, Var};
use crate::dialects::func::Temperature;
use crate::dialects::llvm;

/// A function of libc, or of the run-time support.
pub struct Routine {
    pub name: &'static str,
    pub inputs: &'static [C],
    pub result: Option<C>,
    /// Writes the function, given its parameters.
    pub body: Option<fn(&mut Emitter, &[Var])>,
    /// Whether the program can run without it.
    pub is_weak: bool,
}

/// The types of C.
#[derive(Clone, Copy, PartialEq)]
pub enum C {
    Int,
    Long,
    Pointer,
    /// `...`
    Rest,
}

pub struct Symbols {
    pub processor: Processor,
    /// In the order of first use, which writing a routine's body may add to.
    routines: IndexMap<&'static str, (&'static Routine, Temperature), FxBuildHasher>,
    declared: IndexMap<String, Signature, FxBuildHasher>,
    /// By value.
    globals: IndexMap<Attribute, (String, Type), FxBuildHasher>,
    counts: FxHashMap<&'static str, usize>,
}

impl Routine {
    pub const fn of_libc(name: &'static str, inputs: &'static [C], result: C) -> Routine {
        Routine { name, inputs, result: Some(result), body: None, is_weak: false }
    }

    pub fn call(&'static self, arguments: Vec<Expr>) -> Expr {
        Expr::Call(self, arguments)
    }

    pub(super) fn signature(&self, ir: &mut Ir) -> Signature {
        let pointer = llvm::pointer_type(ir);
        let convert = |ty: &C| match ty {
            C::Int => Some(Type::I32),
            C::Long => Some(Type::I64),
            C::Pointer => Some(pointer),
            C::Rest => None,
        };
        Signature {
            inputs: self.inputs.iter().filter_map(convert).collect(),
            results: self.result.iter().filter_map(convert).collect(),
            is_variadic: self.inputs.contains(&C::Rest),
        }
    }
}

impl Symbols {
    pub fn new(processor: Processor) -> Symbols {
        Symbols {
            processor,
            routines: IndexMap::default(),
            declared: IndexMap::default(),
            globals: IndexMap::default(),
            counts: FxHashMap::default(),
        }
    }

    /// Says that a routine will run long enough to be worth optimizing.
    pub fn mark_hot(&mut self, routine: &'static Routine) {
        self.routines.insert(routine.name, (routine, Temperature::Hot));
    }

    /// `toy_kind_0`, then `toy_kind_1`.
    pub fn fresh_name(&mut self, kind: &'static str) -> String {
        let count = self.counts.entry(kind).or_default();
        *count += 1;
        format!("toy_{kind}_{}", *count - 1)
    }

    /// A reference to a global that holds the extents as numbers.
    pub fn shape(&mut self, ir: &mut Ir, shape: &[u64]) -> Attribute {
        let numbers: Vec<f64> = shape.iter().map(|&extent| extent as f64).collect();
        let length = numbers.len() as u64;
        let tensor = ir.tensor_type(&[length]);
        let ty = llvm::array_type(ir, length, Type::F64);
        let value = ir.dense_attribute(tensor, &numbers);
        self.global(ir, value, ty, |symbols| symbols.fresh_name("shape"))
    }

    /// Adds all that has been used to the top of the module.
    pub fn define(mut self, module: &mut Module) -> Verdict {
        let top = Place::Start(module.body());
        let mut builder = Builder::new(&mut module.ir, top, Location::UNKNOWN);
        let mut written = 0;
        while let Some((&name, &(routine, temperature))) = self.routines.get_index(written) {
            written += 1;
            let signature = routine.signature(&mut builder);
            let Some(body) = routine.body else {
                self.declare(name, signature);
                continue;
            };
            let (mut e, parameters) =
                Emitter::function(builder.at(top), &mut self, name, &signature);
            e.set_linkage("internal");
            e.set_temperature(temperature);
            body(&mut e, &parameters);
        }
        for (value, (name, ty)) in self.globals {
            llvm::insert_global(&mut builder, &name, "internal", ty, Some(value));
        }
        for (name, signature) in self.declared {
            let ty = llvm::function_type(&mut builder, &signature);
            let function = insert_function(&mut builder, &llvm::FUNC, &name, ty, None);
            if self.routines.get(&*name).is_some_and(|(routine, _)| routine.is_weak) {
                let linkage = llvm::linkage_attribute(&mut builder, "extern_weak");
                builder.annotate(function, "linkage", linkage);
            }
        }
        refuse_clashes(module)
    }

    pub(super) fn require(&mut self, routine: &'static Routine) {
        self.routines.entry(routine.name).or_insert((routine, Temperature::Cold));
    }

    pub(super) fn declare(&mut self, name: &str, signature: Signature) {
        if !self.declared.contains_key(name) {
            self.declared.insert(name.to_owned(), signature);
        }
    }

    /// A reference to a global that holds `text` as a C string.
    pub(super) fn text(&mut self, ir: &mut Ir, text: &str) -> Attribute {
        let value = ir.string_attribute(&format!("{text}\0"));
        let ty = llvm::array_type(ir, text.len() as u64 + 1, Type::I8);
        self.global(ir, value, ty, |symbols| match text {
            // As the tutorial names them.
            "%f " => "frmt_spec".to_owned(),
            "\n" => "nl".to_owned(),
            _ => symbols.fresh_name("text"),
        })
    }

    fn global(
        &mut self,
        ir: &mut Ir,
        value: Attribute,
        ty: Type,
        name: impl FnOnce(&mut Symbols) -> String,
    ) -> Attribute {
        if !self.globals.contains_key(&value) {
            let name = name(self);
            self.globals.insert(value, (name, ty));
        }
        ir.symbol_attribute(&self.globals[&value].0)
    }
}

/// Only a listing that was written by hand can have one of these names.
fn refuse_clashes(module: &Module) -> Verdict {
    let ir = &module.ir;
    let mut seen = FxHashMap::default();
    for op in ir.ops(module.body()) {
        let name = ir.symbol_name(op).unwrap_or_default();
        if seen.insert(name, op).is_some() {
            return Err(ir.error(op, format!("generated code needs the name `@{name}`")));
        }
    }
    Ok(())
}
