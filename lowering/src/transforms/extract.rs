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
    functions: FxHashMap<Vec<Mark>, (Op, Attribute)>,
    // The rest describes the current run, and is kept only to save allocating.
    marks: Vec<Mark>,
    inner: FxHashMap<Value, usize>,
    arguments: IndexSet<Value, FxBuildHasher>,
}

/// Two runs of ops with the same marks do the same.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Mark {
    Op(&'static OpDef, Attribute, Attribute),
    Defines(Type),
    UsesInner(usize),
    UsesArgument(usize),
    Argument { ty: Type, is_unaliased: bool },
}

impl Extractor {
    pub fn new(names: SymbolNames, temperature: Option<Temperature>) -> Self {
        let (functions, marks, inner, arguments) = Default::default();
        Extractor { names, temperature, functions, marks, inner, arguments }
    }

    /// `ops` are consecutive ops of `caller`, and nothing after them uses their results.
    /// `is_unaliased` says whether an argument is the only way, among them all, to its memory.
    /// Returns a reference to the function that is now called.
    pub fn extract(
        &mut self,
        ir: &mut Ir,
        caller: Op,
        ops: &[Op],
        is_unaliased: impl Fn(Value, &mut dyn Iterator<Item = Value>) -> bool,
    ) -> Attribute {
        self.describe(ir, ops);
        for &argument in &self.arguments {
            let mut others = self.arguments.iter().copied().filter(|&other| other != argument);
            let is_unaliased = is_unaliased(argument, &mut others);
            self.marks.push(Mark::Argument { ty: ir.type_of(argument), is_unaliased });
        }

        let known = self.functions.get(&self.marks).copied();
        let (function, name) = known.unwrap_or_else(|| self.declare(ir, caller, ops[0]));
        func::call(&mut Builder::before(ir, ops[0]), name, self.arguments.iter().copied());
        match known {
            Some(_) => ops.iter().for_each(|&op| ir.erase(op)),
            None => self.move_into(ir, function, ops),
        }
        name
    }

    fn describe(&mut self, ir: &Ir, ops: &[Op]) {
        self.marks.clear();
        self.inner.clear();
        self.arguments.clear();
        for op in ops.iter().flat_map(|&op| ir.walk(op)) {
            self.marks.push(Mark::Op(ir.def(op), ir.properties(op), ir.attributes(op)));
            for operand in ir.operands(op) {
                self.marks.push(match self.inner.get(&operand) {
                    Some(&number) => Mark::UsesInner(number),
                    None => Mark::UsesArgument(self.arguments.insert_full(operand).0),
                });
            }
            for value in ir.results(op).chain(ir.nested_blocks(op).flat_map(|b| ir.arguments(b))) {
                self.inner.insert(value, self.inner.len());
                self.marks.push(Mark::Defines(ir.type_of(value)));
            }
        }
    }

    /// Adds an empty function for the current run.
    fn declare(&mut self, ir: &mut Ir, caller: Op, first: Op) -> (Op, Attribute) {
        let (location, name) = (ir.location(first), self.names.fresh());
        let inputs: Vec<Type> =
            self.arguments.iter().map(|&argument| ir.type_of(argument)).collect();
        let body = ir.new_block(inputs.iter().map(|&ty| (ty, location)));
        let ty = ir.function_type(inputs, Vec::new());
        let mut builder = Builder::new(ir, Place::Before(caller), location);
        let function = insert_function(&mut builder, &func::FUNC, &name, ty, Some(body));
        builder.at(Place::End(body)).insert(NewOp::new(&func::RETURN));
        ir.make_private(function);
        self.temperature.inspect(|temperature| temperature.mark(ir, function));

        let unaliased = ir.dictionary(vec![(func::UNALIASED.into(), Attribute::UNIT)]);
        let dictionary = |mark: &Mark| match mark {
            Mark::Argument { is_unaliased: true, .. } => Some(unaliased),
            Mark::Argument { .. } => Some(Attribute::EMPTY_DICTIONARY),
            _ => None,
        };
        let dictionaries: Vec<_> = self.marks.iter().filter_map(dictionary).collect();
        if dictionaries.contains(&unaliased) {
            let list = ir.array_attribute(dictionaries);
            ir.annotate(function, ARGUMENT_ATTRIBUTES.name, list);
        }

        let declared = (function, ir.symbol_attribute(&name));
        self.functions.insert(self.marks.clone(), declared);
        declared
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
