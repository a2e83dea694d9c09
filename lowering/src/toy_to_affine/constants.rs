//! Literals. A few small ones are stored number by number, as in the tutorial. That makes an
//! instruction of every number, so any more than that become global data.

use ir_core::{Attribute, AttributeData, Block, Elements, Ir, NewOp, Op, Place, Type, Value};
use rustc_hash::FxHashMap;
use toy_ir::dialect::Constant;

use super::Lowering;
use crate::dialects::affine::Element;
use crate::dialects::{arith, memref};
use crate::symbol_names::SymbolNames;

const MOST_STORES_PER_LITERAL: u64 = 64;
const MOST_STORES_IN_ALL: u64 = 256;

pub struct Constants<'a> {
    stores_small_literals: bool,
    /// Globals go before this.
    function: Op,
    names: &'a mut SymbolNames,
    globals: FxHashMap<Elements, Value>,
    numbers: FxHashMap<Attribute, Value>,
    numbers_in_order: Vec<Value>,
}

impl<'a> Constants<'a> {
    pub fn new(ir: &Ir, toy_function: Op, function: Op, names: &'a mut SymbolNames) -> Self {
        let literals = ir.body_ops(toy_function).filter_map(|op| ir.view::<Constant>(op));
        let sizes = literals.filter_map(|literal| ir.element_count(literal.ty));
        let stores: u64 = sizes.filter(|&size| size <= MOST_STORES_PER_LITERAL).sum();
        let (globals, numbers, numbers_in_order) = Default::default();
        let stores_small_literals = stores <= MOST_STORES_IN_ALL;
        Constants { stores_small_literals, function, names, globals, numbers, numbers_in_order }
    }

    pub fn move_to_top(self, ir: &mut Ir, body: Block) {
        let ops: Vec<Op> =
            self.numbers_in_order.iter().filter_map(|&n| ir.defining_op(n)).collect();
        ops.into_iter().rev().for_each(|op| ir.move_op(op, Place::Start(body)));
    }
}

impl Lowering<'_> {
    pub(super) fn constant(&mut self, Constant { ty, elements }: Constant, shape: &[u64]) -> Value {
        let count: u64 = shape.iter().product();
        let is_splat = self.builder.numbers(elements).len() == 1;
        if self.constants.stores_small_literals && count <= MOST_STORES_PER_LITERAL {
            let buffer = self.allocate(shape);
            let numbers: Vec<f64> = self.builder.numbers(elements).collect();
            for (index, &number) in (0..count).zip(numbers.iter().cycle()) {
                let number = self.number(number);
                Element::nth(&self.builder, buffer, index).store(&mut self.builder, number);
            }
            buffer
        } else if is_splat {
            let number = self.builder.numbers(elements).next().unwrap_or_default();
            let number = self.number(number);
            self.compute(shape, |_, _| number)
        } else {
            let global = match self.constants.globals.get(&elements) {
                Some(&global) => global,
                None => self.global(ty, elements, shape),
            };
            self.reshape(global, shape)
        }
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
        let (name, ty) = (self.constants.names.fresh(), builder.memref_type(shape, Type::F64));
        let global = NewOp::new(&memref::GLOBAL)
            .property("sym_name", builder.string_attribute(&name))
            .property("sym_visibility", builder.string_attribute("private"))
            .property("constant", Attribute::UNIT)
            .property("type", builder.type_attribute(ty))
            .property(
                "initial_value",
                builder.intern_attribute(AttributeData::Dense { ty: tensor, elements }),
            );
        builder.at(Place::Before(self.constants.function)).insert(global);

        let name = builder.symbol_attribute(&name);
        let buffer =
            builder.value(NewOp::new(&memref::GET_GLOBAL).property("name", name).result(ty));
        self.constants.globals.insert(elements, buffer);
        buffer
    }
}
