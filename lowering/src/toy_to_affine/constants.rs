//! Literals. A few small ones are stored number by number, as in the tutorial. That makes an
//! instruction of every number, so any others become global data, or a loop if they are a fill.

use ir_core::builtin::Module;
use ir_core::{
    Attribute, AttributeData, Block, Elements, Ir, NewOp, Op, Place, Shape, Type, Value,
};
use rustc_hash::FxHashMap;
use toy_ir::dialect::Constant;

use super::Lowering;
use super::formulas::Formula;
use crate::dialects::affine::Element;
use crate::dialects::{arith, memref};
use crate::symbol_names::SymbolNames;

const MOST_STORES_PER_LITERAL: u64 = 64;
const MOST_STORES_IN_ALL: u64 = 256;

pub struct Constants {
    stores_small_literals: bool,
    names: SymbolNames,
    globals: FxHashMap<Elements, Value>,
    numbers: FxHashMap<Attribute, Value>,
    numbers_in_order: Vec<Value>,
}

impl Constants {
    pub fn new(module: &Module, main: Op) -> Self {
        let ir = &module.ir;
        let sizes = ir.body_ops(main).filter_map(|op| small_size(ir, ir.view(op)?));
        Constants {
            stores_small_literals: sizes.sum::<u64>() <= MOST_STORES_IN_ALL,
            names: SymbolNames::new(module, "constant"),
            globals: FxHashMap::default(),
            numbers: FxHashMap::default(),
            numbers_in_order: Vec::new(),
        }
    }

    pub fn move_to_top(self, ir: &mut Ir, body: Block) {
        for &number in self.numbers_in_order.iter().rev() {
            ir.move_op(ir.defining_op(number).expect("a constant is a result"), Place::Start(body));
        }
    }
}

impl Lowering<'_> {
    /// Any other literal waits for its first use, so that a fill takes no memory before then.
    pub(super) fn store_if_small(&mut self, op: Op) {
        let literal = self.builder.view(op).filter(|_| self.constants.stores_small_literals);
        let Some(literal @ Constant { ty, elements }) = literal else { return };
        let Some(count) = small_size(&self.builder, literal) else { return };
        let buffer = self.allocate(&Shape::from(self.builder.shape(ty).unwrap_or_default()));
        let numbers: Vec<f64> = self.builder.numbers(elements).collect();
        for (index, &number) in (0..count).zip(numbers.iter().cycle()) {
            let number = self.number(number);
            Element::nth(&self.builder, buffer, index).store(&mut self.builder, number);
        }
        self.buffers.insert(self.builder.result(op), buffer);
    }

    /// The buffer that holds `tensor`, which is made now if that is a literal still waiting.
    pub(super) fn buffer_of(&mut self, tensor: Value) -> Value {
        if self.buffers.get(tensor) == tensor
            && let Some(literal) = self.builder.producer(tensor)
        {
            self.builder.location = self.builder.value_location(tensor);
            let buffer = self.fill_or_global(literal);
            self.buffers.insert(tensor, buffer);
        }
        self.buffers.get(tensor)
    }

    fn fill_or_global(&mut self, Constant { ty, elements }: Constant) -> Value {
        let shape = Shape::from(self.builder.shape(ty).unwrap_or_default());
        if let Some(number) = self.builder.splat(elements) {
            let number = self.number(number);
            return self.compute(Formula::Number, &[number], &shape);
        }
        let global = match self.constants.globals.get(&elements) {
            Some(&global) => global,
            None => self.global(ty, elements, &shape),
        };
        self.reshape(global, &shape)
    }

    fn number(&mut self, number: f64) -> Value {
        let attribute = self.builder.float_attribute(number);
        *self.constants.numbers.entry(attribute).or_insert_with(|| {
            let value = arith::constant(&mut self.builder, attribute);
            self.constants.numbers_in_order.push(value);
            value
        })
    }

    fn global(&mut self, tensor: Type, elements: Elements, shape: &[u64]) -> Value {
        let builder = &mut self.builder;
        let name = self.constants.names.fresh();
        let ty = builder.memref_type(shape, Type::F64);
        let value = builder.intern_attribute(AttributeData::Dense { ty: tensor, elements });
        let global = NewOp::new(&memref::GLOBAL)
            .property("sym_name", builder.string_attribute(&name))
            .property("sym_visibility", builder.string_attribute("private"))
            .property("constant", Attribute::UNIT)
            .property("type", builder.type_attribute(ty))
            .property("initial_value", value);
        builder.at(Place::Before(self.function)).insert(global);

        let name = builder.symbol_attribute(&name);
        let buffer =
            builder.value(NewOp::new(&memref::GET_GLOBAL).property("name", name).result(ty));
        self.constants.globals.insert(elements, buffer);
        buffer
    }
}

fn small_size(ir: &Ir, literal: Constant) -> Option<u64> {
    ir.element_count(literal.ty).filter(|&count| count <= MOST_STORES_PER_LITERAL)
}
