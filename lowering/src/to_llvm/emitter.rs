//! Writes the blocks of one `llvm.func`: its constants, arithmetic, calls and branches.

use std::ops::{Deref, DerefMut};

use ir_core::function::{Signature, insert_function};
use ir_core::{Attribute, Block, Builder, NewOp, Op, OpDef, Place, Type, Value, ValueMap};
use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use crate::dialects::func::Temperature;
use crate::dialects::lanes::lane_type;
use crate::dialects::{arith, llvm};

/// By habit it is called `e`. It dereferences to a builder at the end of the current block.
pub struct Emitter<'a> {
    builder: Builder<'a>,
    pub symbols: &'a mut Symbols,
    /// What stands for each value of the old code.
    pub values: &'a mut ValueMap,
    pub pointer: Type,
    pub function: Op,
    /// Constants and room on the stack go at the top of the entry block, where all blocks see them.
    top: Place,
    constants: FxHashMap<Attribute, Value>,
}

impl<'a> Emitter<'a> {
    /// Starts a function where `builder` is. Gives its parameters too.
    pub fn new(
        mut builder: Builder<'a>,
        (symbols, values): (&'a mut Symbols, &'a mut ValueMap),
        name: &str,
        signature: &Signature,
    ) -> (Emitter<'a>, Vec<Value>) {
        let location = builder.location;
        let entry = builder.new_block(signature.inputs.iter().map(|&ty| (ty, location)));
        let ty = llvm::function_type(&mut builder, signature);
        let function = insert_function(&mut builder, &llvm::FUNC, name, ty, Some(entry));
        builder.place = Place::End(entry);
        let (parameters, pointer) =
            (builder.arguments(entry).collect(), llvm::pointer_type(&mut builder));
        let (top, constants) = (Place::Start(entry), FxHashMap::default());
        (Emitter { builder, symbols, values, pointer, function, top, constants }, parameters)
    }

    /// Starts an internal function that returns nothing, before this one.
    pub fn helper(&mut self, name: &str, inputs: Vec<Type>) -> (Emitter<'_>, Vec<Value>) {
        let (builder, signature) = (
            self.builder.at(Place::Before(self.function)),
            Signature { inputs, ..Signature::default() },
        );
        let (mut helper, parameters) =
            Emitter::new(builder, (self.symbols, self.values), name, &signature);
        helper.set_linkage("internal");
        (helper, parameters)
    }

    pub fn set_linkage(&mut self, keyword: &'static str) {
        let linkage = llvm::linkage_attribute(self, keyword);
        self.builder.annotate(self.function, "linkage", linkage);
    }

    pub fn set_temperature(&mut self, temperature: Temperature) {
        let hot = self.string_attribute("hot");
        let (name, value) = match temperature {
            Temperature::Cold => ("optimize_none", Attribute::UNIT),
            Temperature::Hot => ("passthrough", self.array_attribute(vec![hot])),
        };
        self.builder.annotate(self.function, "no_inline", Attribute::UNIT);
        self.builder.annotate(self.function, name, value);
    }

    /// What stands for a value of the old code. Each function makes its own constants.
    pub fn get(&mut self, old: Value) -> Value {
        match (arith::as_integer(self, old), arith::as_float(self, old)) {
            (Some(integer), _) => self.integer(integer),
            (_, Some(number)) => self.float(number),
            _ => self.values.get(old),
        }
    }

    pub fn get_all(&mut self, old: impl IntoIterator<Item = Value>) -> Vec<Value> {
        old.into_iter().map(|value| self.get(value)).collect()
    }

    pub fn integer(&mut self, integer: i64) -> Value {
        let value = self.integer_attribute(integer, Type::I64);
        self.constant(value)
    }

    /// An `int` of C.
    pub fn c_int(&mut self, integer: i32) -> Value {
        let value = self.integer_attribute(integer.into(), Type::I32);
        self.constant(value)
    }

    pub fn float(&mut self, number: f64) -> Value {
        let value = self.float_attribute(number);
        self.constant(value)
    }

    /// The null pointer, or a vector of zeros.
    pub fn zero(&mut self, ty: Type) -> Value {
        self.value(NewOp::new(&llvm::ZERO).result(ty))
    }

    /// A C string, or else a null pointer.
    pub fn text(&mut self, text: Option<&str>) -> Value {
        let Some(text) = text else { return self.zero(self.pointer) };
        let global = self.symbols.text(&mut self.builder, text);
        self.address_of(global)
    }

    /// The rank, and the address of the extents, as the run-time library takes a shape.
    pub fn rank_and_extents(&mut self, shape: &[u64]) -> [Value; 2] {
        let extents = (!shape.is_empty()).then(|| self.symbols.shape(&mut self.builder, shape));
        let extents = extents
            .map(|global| self.address_of(global))
            .unwrap_or_else(|| self.zero(self.pointer));
        [self.integer(shape.len() as i64), extents]
    }

    /// `symbol` is a reference to a global or a function.
    pub fn address_of(&mut self, symbol: Attribute) -> Value {
        self.builder.value(
            NewOp::new(&llvm::ADDRESS_OF).property("global_name", symbol).result(self.pointer),
        )
    }

    pub fn as_constant(&self, value: Value) -> Option<i64> {
        self.integer_property(
            self.defining_op(value).filter(|&op| self.is(op, &llvm::CONSTANT))?,
            "value",
        )
    }

    /// An op whose result has the type of its last operand.
    pub fn apply(&mut self, def: &'static OpDef, operands: &[Value]) -> Value {
        arith::apply(self, def, operands)
    }

    /// Like `times`, it leaves out the arithmetic that static shapes make needless.
    pub fn plus(&mut self, left: Value, right: Value) -> Value {
        match [left, right].map(|side| self.as_constant(side)) {
            [Some(left), Some(right)] => self.integer(left.wrapping_add(right)),
            [Some(0), _] => right,
            [_, Some(0)] => left,
            _ => self.apply(&llvm::ADD, &[left, right]),
        }
    }

    pub fn times(&mut self, value: Value, factor: i64) -> Value {
        match (self.as_constant(value), factor) {
            (Some(value), _) => self.integer(value.wrapping_mul(factor)),
            (None, 1) => value,
            (None, _) => {
                let factor = self.integer(factor);
                self.apply(&llvm::MUL, &[value, factor])
            }
        }
    }

    pub fn compare(&mut self, predicate: &str, operands: [Value; 2]) -> Value {
        let is_float = lane_type(self, self.type_of(operands[0])) == Type::F64;
        arith::compare_with(
            self,
            if is_float { &llvm::FCMP } else { &llvm::ICMP },
            predicate,
            operands,
        )
    }

    /// The address that is `index` elements on.
    pub fn offset(&mut self, base: Value, element: Type, index: Value) -> Value {
        if self.as_constant(index) == Some(0) {
            return base;
        }
        let op =
            NewOp::new(&llvm::GET_ELEMENT_PTR).property("elem_type", self.type_attribute(element));
        self.builder.value(op.operands([base, index]).result(self.pointer))
    }

    /// Room for `count` elements, until the function returns.
    pub fn local(&mut self, element: Type, count: u64, alignment: Option<Attribute>) -> Value {
        let op =
            NewOp::new(&llvm::ALLOCA).operands([self.integer(count as i64)]).result(self.pointer);
        let op = op.property("elem_type", self.type_attribute(element));
        self.at_top(alignment.into_iter().fold(op, |op, bytes| op.property("alignment", bytes)))
    }

    /// Calls a function of this module, or one that has been declared.
    pub fn call(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Op {
        let call = NewOp::new(&llvm::CALL).property("callee", self.symbol_attribute(name));
        self.insert(call.operands(arguments.iter().copied()).results(result))
    }

    /// Calls a function from elsewhere, whose type is that of the call.
    pub fn call_outside(&mut self, name: &str, arguments: &[Value], result: Option<Type>) -> Op {
        self.declare(name, "external", arguments, result);
        self.call(name, arguments, result)
    }

    pub fn declare(
        &mut self,
        name: &str,
        linkage: &'static str,
        arguments: &[Value],
        result: Option<Type>,
    ) {
        let inputs = arguments.iter().map(|&argument| self.builder.type_of(argument));
        self.symbols.declare(name, linkage, || Signature {
            inputs: inputs.collect(),
            results: Vec::from_iter(result),
            is_variadic: false,
        });
    }

    pub fn finish(&mut self, results: &[Value]) {
        self.insert(NewOp::new(&llvm::RETURN).operands(results.iter().copied()));
    }

    /// A block that takes values of the types of `arguments`.
    pub fn block_for(&mut self, arguments: &[Value]) -> Block {
        let arguments: Vec<_> =
            arguments.iter().map(|&value| (self.type_of(value), self.location)).collect();
        self.new_block(arguments)
    }

    /// Goes on in `block`, and gives its arguments.
    pub fn enter(&mut self, block: Block) -> Vec<Value> {
        let region = self.regions(self.function)[0];
        self.append_block(region, block);
        self.place = Place::End(block);
        self.arguments(block).collect()
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.insert(NewOp::new(&llvm::BR).operands(arguments.iter().copied()).successors([target]));
    }

    /// Goes to the first target if `condition` holds, and else to the second.
    pub fn branch(&mut self, condition: Value, targets: [(Block, &[Value]); 2]) {
        let arguments = targets.iter().flat_map(|(_, arguments)| arguments.iter().copied());
        let op = NewOp::new(&llvm::COND_BR).operands([condition]).operands(arguments);
        self.insert(op.successors(targets.map(|(block, _)| block)));
    }

    fn constant(&mut self, value: Attribute) -> Value {
        if let Some(&known) = self.constants.get(&value) {
            return known;
        }
        let constant = self.at_top(
            NewOp::new(&llvm::CONSTANT)
                .property("value", value)
                .results(self.type_of_attribute(value)),
        );
        *self.constants.entry(value).or_insert(constant)
    }

    fn at_top(&mut self, op: NewOp) -> Value {
        let op = self.builder.at(self.top).insert(op);
        self.top = Place::After(op);
        self.result(op)
    }
}

impl<'a> Deref for Emitter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
