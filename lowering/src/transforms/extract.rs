//! Replaces a run of ops with a call. Runs that differ only in the values they take from outside
//! share one function.

use indexmap::IndexSet;
use ir_core::function::{ARGUMENT_ATTRIBUTES, insert_function};
use ir_core::{Attribute, Builder, Ir, NewOp, Op, OpDef, Place, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::dialects::func::{self, Temperature};
use crate::symbol_names::SymbolNames;

pub struct Extractor {
    names: SymbolNames,
    /// Of the new functions. `outline-kernels` leaves alone those that have one.
    temperature: Option<Temperature>,
    /// Each function so far, and a reference to it, by the fingerprint of its ops.
    functions: FxHashMap<Vec<Feature>, (Op, Attribute)>,
    // The rest describes the current run, and is kept only to save allocating.
    fingerprint: Vec<Feature>,
    /// A number for each value that the run defines.
    inner: FxHashMap<Value, usize>,
    arguments: Arguments,
}

/// The values that a run takes from outside, in order of first use.
pub type Arguments = IndexSet<Value, FxBuildHasher>;

/// What has taken the place of a run.
pub struct Extracted {
    pub call: Op,
    /// A symbol reference.
    pub callee: Attribute,
}

/// Two runs of ops with the same list of these do the same.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Feature {
    Op(&'static OpDef, Attribute, Attribute),
    Defines(Type),
    UsesInner(usize),
    UsesArgument(usize),
    Argument { ty: Type, is_unaliased: bool },
}

impl Extractor {
    pub fn new(names: SymbolNames, temperature: Option<Temperature>) -> Self {
        Extractor {
            names,
            temperature,
            functions: FxHashMap::default(),
            fingerprint: Vec::new(),
            inner: FxHashMap::default(),
            arguments: Arguments::default(),
        }
    }

    /// `ops` are consecutive ops of `caller`, and nothing after them uses their results.
    /// `is_unaliased` says whether an argument is the only way, among them all, to its memory.
    pub fn extract(
        &mut self,
        ir: &mut Ir,
        caller: Op,
        ops: &[Op],
        is_unaliased: impl Fn(Value, &Arguments) -> bool,
    ) -> Extracted {
        self.describe(ir, ops);
        for &argument in &self.arguments {
            let is_unaliased = is_unaliased(argument, &self.arguments);
            self.fingerprint.push(Feature::Argument { ty: ir.type_of(argument), is_unaliased });
        }

        let known = self.functions.get(&self.fingerprint).copied();
        let (function, callee) = known.unwrap_or_else(|| self.declare(ir, caller, ops[0]));
        let arguments = self.arguments.iter().copied();
        let call = func::call(&mut Builder::before(ir, ops[0]), callee, arguments);
        match known {
            Some(_) => ops.iter().for_each(|&op| ir.erase(op)),
            None => self.move_into(ir, function, ops),
        }
        Extracted { call, callee }
    }

    fn describe(&mut self, ir: &Ir, ops: &[Op]) {
        self.fingerprint.clear();
        self.inner.clear();
        self.arguments.clear();
        for op in ops.iter().flat_map(|&op| ir.walk(op)) {
            self.fingerprint.push(Feature::Op(ir.def(op), ir.properties(op), ir.attributes(op)));
            for operand in ir.operands(op) {
                self.fingerprint.push(match self.inner.get(&operand) {
                    Some(&number) => Feature::UsesInner(number),
                    None => Feature::UsesArgument(self.arguments.insert_full(operand).0),
                });
            }
            let counters = ir.nested_blocks(op).flat_map(|block| ir.arguments(block));
            for value in ir.results(op).chain(counters) {
                self.inner.insert(value, self.inner.len());
                self.fingerprint.push(Feature::Defines(ir.type_of(value)));
            }
        }
    }

    /// Adds an empty function for the current run.
    fn declare(&mut self, ir: &mut Ir, caller: Op, first: Op) -> (Op, Attribute) {
        let location = ir.location(first);
        let name = self.names.fresh();
        let inputs: Vec<Type> =
            self.arguments.iter().map(|&argument| ir.type_of(argument)).collect();
        let body = ir.new_block(inputs.iter().map(|&ty| (ty, location)));
        let ty = ir.function_type(inputs, Vec::new());
        let mut builder = Builder::new(ir, Place::Before(caller), location);
        let function = insert_function(&mut builder, &func::FUNC, &name, ty, Some(body));
        builder.at(Place::End(body)).insert(NewOp::new(&func::RETURN));
        ir.make_private(function);
        if let Some(temperature) = self.temperature {
            temperature.mark(ir, function);
        }
        self.mark_unaliased_arguments(ir, function);

        let declared = (function, ir.symbol_attribute(&name));
        self.functions.insert(self.fingerprint.clone(), declared);
        declared
    }

    fn mark_unaliased_arguments(&self, ir: &mut Ir, function: Op) {
        let unaliased = ir.dictionary(vec![(func::UNALIASED.into(), Attribute::UNIT)]);
        let dictionary = |feature: &Feature| match feature {
            Feature::Argument { is_unaliased: true, .. } => Some(unaliased),
            Feature::Argument { .. } => Some(Attribute::EMPTY_DICTIONARY),
            _ => None,
        };
        let dictionaries: Vec<_> = self.fingerprint.iter().filter_map(dictionary).collect();
        if dictionaries.contains(&unaliased) {
            let list = ir.array_attribute(dictionaries);
            ir.annotate(function, ARGUMENT_ATTRIBUTES.name, list);
        }
    }

    fn move_into(&self, ir: &mut Ir, function: Op, ops: &[Op]) {
        let body = ir.body(function).expect("it was declared with a body");
        let parameters = ir.arguments(body);
        ops.iter().rev().for_each(|&op| ir.move_op(op, Place::Start(body)));
        for op in ir.walk(function).collect::<Vec<_>>() {
            ir.map_operands(op, |_, value| {
                self.arguments.get_index_of(&value).map_or(value, |index| parameters.at(index))
            });
        }
    }
}
