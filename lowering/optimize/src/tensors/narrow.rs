//! Keeps a loaded tensor as narrow as its file has it, and widens each element where it is read. The
//! numbers are the same, and a half or a quarter of the bytes come from memory.

use ir_core::passes::Pass;
use ir_core::{Builder, Ir, Op, Place, Type, Value};
use itertools::Itertools;
use lowering::buffers::is_view;
use lowering::dialects::layout::Layout;
use lowering::dialects::linalg::{self, Generic};
use lowering::dialects::{arith, tensor};
use toy_ir::dialect as toy;

use crate::walk::each_function;

pub static NARROW_LOADS: Pass = Pass::new(
    "narrow-loads",
    "NarrowLoads",
    "keeps weights in their file's type, and widens them in registers",
    |module| {
        each_function(module, |ir, function, _| {
            for load in ir.walk(function).filter(|&op| ir.is(op, &toy::LOAD)).collect_vec() {
                let is_wide = tensor::is_tensor(ir, ir.result(load))
                    && Layout::of_type(ir, ir.result_type(load))
                        .is_some_and(|it| it.element == Type::F64);
                let narrow = ir.type_property(load, toy::STORED.name).filter(|_| is_wide);
                if let Some((narrow, (arrays, elements))) =
                    narrow.and_then(|ty| Some((ty, readers(ir, ir.result(load))?)))
                {
                    retype(ir, arrays, elements, narrow);
                }
            }
        })
    },
);

/// The tensor with its views, and the elements that are read of them. `None` if one is used whole.
fn readers(ir: &Ir, loaded: Value) -> Option<(Vec<Value>, Vec<Value>)> {
    let (mut arrays, mut elements, mut visited) = (vec![loaded], Vec::new(), 0);
    while let Some(&array) = arrays.get(visited) {
        visited += 1;
        for user in ir.users(array).unique() {
            match user {
                _ if is_view(ir, user) => arrays.push(ir.result(user)),
                _ if ir.is(user, &tensor::EXTRACT) => elements.push(ir.result(user)),
                _ => elements.extend(input_elements(ir, user, array)?),
            }
        }
    }
    Some((arrays, elements))
}

fn input_elements(ir: &Ir, op: Op, array: Value) -> Option<Vec<Value>> {
    let body = ir.body(op).filter(|_| ir.is(op, &linalg::GENERIC))?;
    let inputs = ir.operands(op).len() - Generic::output_count(ir, op);
    let positions = ir.operands(op).positions(|operand| operand == array);
    positions.map(|position| (position < inputs).then(|| ir.arguments(body).at(position))).collect()
}

fn retype(ir: &mut Ir, arrays: Vec<Value>, elements: Vec<Value>, narrow: Type) {
    for array in arrays {
        let ty = Layout { element: narrow, ..Layout::of(ir, array) }.to_type(ir);
        ir.set_type(array, ty);
    }
    for element in elements {
        let users = ir.users(element).collect_vec();
        let place = ir
            .defining_op(element)
            .map(Place::After)
            .or(ir.defining_block(element).map(Place::Start));
        let location = ir.value_location(element);
        ir.set_type(element, narrow);
        let wide = arith::convert(
            &mut Builder::new(ir, place.expect("it is defined"), location),
            &arith::EXTF,
            element,
            Type::F64,
        );
        users.into_iter().for_each(|user| {
            ir.map_operands(user, |_, operand| if operand == element { wide } else { operand })
        });
    }
}
