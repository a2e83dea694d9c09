//! A small language, much like C, for writing functions of the llvm dialect from Rust. The lowering
//! and the run-time support are written in it.
//!
//! An [`Expr`] only describes a computation. An [`Emitter`], by habit called `e`, turns it into ops
//! and gives a [`Var`], which can be used any number of times.

mod control;
mod evaluate;
mod expr;
mod symbols;

use ir_core::function::{Signature, insert_function};
use ir_core::{Attribute, Block, Builder, Ir, NewOp, Op, Place, Region, Type};
use rustc_hash::FxHashMap;

pub use self::expr::{Expr, Var, load, select};
pub use self::symbols::{C, Routine, Symbols};
use crate::dialects::func::Temperature;
use crate::dialects::llvm;

/// A list of values of any types that convert to [`Expr`].
macro_rules! args {
    ($($argument:expr),*) => { vec![$($crate::emit::Expr::from($argument)),*] };
}
pub(crate) use args;

/// For giving names to the parameters of a routine, or to the values that a task captures.
pub fn unpack<const COUNT: usize>(vars: &[Var]) -> [Var; COUNT] {
    vars.try_into().expect("there is a name for each value")
}

/// Writes the blocks of one `llvm.func`.
pub struct Emitter<'a> {
    /// At the end of the current block.
    pub builder: Builder<'a>,
    pub symbols: &'a mut Symbols,
    pub pointer: Type,
    function: Op,
    region: Region,
    /// Constants go at the top of the entry block, where all other blocks can see them.
    next_constant: Place,
    constants: FxHashMap<(Attribute, Type), Var>,
}

impl<'a> Emitter<'a> {
    /// Starts a function where `builder` is. Gives its parameters too.
    pub fn function(
        mut builder: Builder<'a>,
        symbols: &'a mut Symbols,
        name: &str,
        signature: &Signature,
    ) -> (Emitter<'a>, Vec<Var>) {
        let location = builder.location;
        let entry = builder.new_block(signature.inputs.iter().map(|&ty| (ty, location)));
        let ty = llvm::function_type(&mut builder, signature);
        let function = insert_function(&mut builder, &llvm::FUNC, name, ty, Some(entry));
        builder.place = Place::End(entry);
        let parameters = builder.arguments(entry).map(Var).collect();
        let emitter = Emitter {
            pointer: llvm::pointer_type(&mut builder),
            region: builder.regions(function)[0],
            builder,
            symbols,
            function,
            next_constant: Place::Start(entry),
            constants: FxHashMap::default(),
        };
        (emitter, parameters)
    }

    /// Starts another function, which goes before this one.
    pub fn helper(&mut self, name: &str, signature: &Signature) -> (Emitter<'_>, Vec<Var>) {
        let builder = self.builder.at(Place::Before(self.function));
        Emitter::function(builder, self.symbols, name, signature)
    }

    pub fn annotate(&mut self, name: &'static str, value: Attribute) {
        self.builder.annotate(self.function, name, value);
    }

    pub fn set_linkage(&mut self, keyword: &'static str) {
        let linkage = llvm::linkage_attribute(&mut self.builder, keyword);
        self.annotate("linkage", linkage);
    }

    pub fn set_temperature(&mut self, temperature: Temperature) {
        self.annotate("no_inline", Attribute::UNIT);
        if temperature == Temperature::Cold {
            return self.annotate("optimize_none", Attribute::UNIT);
        }
        let hot = self.builder.string_attribute("hot");
        let attributes = self.builder.array_attribute(vec![hot]);
        self.annotate("passthrough", attributes);
    }

    pub fn type_of(&self, Var(value): Var) -> Type {
        self.builder.type_of(value)
    }

    /// `None` unless it is a vector.
    pub fn lanes(&self, var: Var) -> Option<u64> {
        llvm::lanes(&self.builder, self.type_of(var))
    }

    pub fn store(&mut self, address: impl Into<Expr>, value: impl Into<Expr>) {
        let address = self.eval(address);
        let value = self.eval(value);
        let store = with_operands(NewOp::new(&llvm::STORE), &[value, address]);
        let ty = self.type_of(value);
        let store = with_alignment(&mut self.builder, store, ty);
        self.builder.insert(store);
    }

    /// Room for `count` numbers or pointers, until the function returns.
    pub fn local(&mut self, count: u64) -> Var {
        let count = self.eval(count);
        let word = self.builder.type_attribute(Type::I64);
        let alloca = NewOp::new(&llvm::ALLOCA).property("elem_type", word);
        self.at_top(|e| e.value(alloca, &[count], e.pointer))
    }

    /// `value` is a float or an integer. If `ty` is a vector, every lane has it.
    pub fn constant(&mut self, value: Attribute, ty: Type) -> Var {
        if let Some(&known) = self.constants.get(&(value, ty)) {
            return known;
        }
        let constant = match llvm::lanes(&self.builder, ty) {
            Some(lanes) => {
                let number = self.constant(value, llvm::lane_type(&self.builder, ty));
                // `splat` needs the lane number 0, and `at_top` cannot make it.
                self.eval(0);
                self.at_top(|e| e.splat(number, lanes))
            }
            None => {
                let constant = NewOp::new(&llvm::CONSTANT).property("value", value);
                self.at_top(|e| e.value(constant, &[], ty))
            }
        };
        *self.constants.entry((value, ty)).or_insert(constant)
    }

    fn value(&mut self, op: NewOp, operands: &[Var], ty: Type) -> Var {
        Var(self.builder.value(with_operands(op, operands).result(ty)))
    }

    /// `make` may use only constants that exist.
    fn at_top(&mut self, make: impl FnOnce(&mut Self) -> Var) -> Var {
        let here = std::mem::replace(&mut self.builder.place, self.next_constant);
        let made = make(self);
        self.next_constant = std::mem::replace(&mut self.builder.place, here);
        made
    }

    fn new_block(&mut self, arguments: &[Var]) -> Block {
        let location = self.builder.location;
        let arguments: Vec<_> =
            arguments.iter().map(|&var| (self.type_of(var), location)).collect();
        self.builder.new_block(arguments)
    }

    /// Gives the block's arguments.
    fn enter(&mut self, block: Block) -> Vec<Var> {
        self.builder.append_block(self.region, block);
        self.builder.place = Place::End(block);
        self.builder.arguments(block).map(Var).collect()
    }
}

fn with_operands(op: NewOp, operands: &[Var]) -> NewOp {
    op.operands(operands.iter().map(|operand| operand.0))
}

/// Only an f64 or a pointer is sure to be at a multiple of its size.
fn with_alignment(ir: &mut Ir, access: NewOp, ty: Type) -> NewOp {
    if ty == Type::F64 || llvm::is_pointer(ir, ty) {
        return access;
    }
    let bytes = if llvm::lane_type(ir, ty) == Type::F64 { size_of::<f64>() } else { 1 };
    access.property("alignment", ir.integer_attribute(bytes as i64, Type::I64))
}
