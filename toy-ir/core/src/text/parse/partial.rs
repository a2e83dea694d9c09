//! Ops of partial dialects. One may be valid MLIR and yet beyond our definition of it. It then
//! goes on as an unregistered op, which prints back as it came and which no pass looks into.

use cranelift_entity::EntityRef;

use crate::definition::Role;
use crate::verify::{fails_only_by_types, verify_op};
use crate::{AttributeData, Ir, Op, OpDef};

/// In the order in which they were finished, so inner ops come before outer.
#[derive(Default)]
pub struct PartialOps {
    /// These start unregistered, and get their definition if they fit it.
    pub generic: Vec<(Op, &'static OpDef)>,
    /// These start with their definition, and lose it if it does not cover their types.
    pub custom: Vec<Op>,
}

impl PartialOps {
    pub fn settle(self, ir: &mut Ir) {
        for (op, def) in self.generic.into_iter().rev() {
            if !looks_ahead_in_graph(ir, op) {
                register_if_fitting(ir, op, def);
            }
        }
        for op in self.custom {
            if fails_only_by_types(ir, op) || looks_ahead_in_graph(ir, op) {
                store_implied_properties(ir, op);
                forget_definition(ir, op);
            }
        }
    }
}

/// A graph may have cycles, but passes rely on the operands of a known op coming before it.
fn looks_ahead_in_graph(ir: &Ir, op: Op) -> bool {
    ir.operands(op).any(|operand| {
        // Ops are made in the order in which their text ends.
        ir.defining_op(operand).is_some_and(|definer| definer.index() >= op.index())
            && ir.defining_block(operand).is_some_and(|block| ir.may_be_graph(block))
    })
}

fn register_if_fitting(ir: &mut Ir, op: Op, def: &'static OpDef) {
    let written = ir.properties(op);
    let attributes = ir.attributes(op);
    let implied_text = |name: &str| match def.property(name)?.role {
        Role::Implied(text) => Some(text),
        _ => None,
    };
    let stored = ir.entries(written).iter().filter(|(name, _)| implied_text(name).is_none());
    let stored = ir.dictionary(stored.cloned().collect());
    ir.register(op, def);
    ir.set_dictionaries(op, stored, attributes);

    let fits = verify_op(ir, op).is_ok()
        && ir.entries(written).iter().all(|(name, value)| {
            implied_text(name).is_none_or(|text| text(ir, op) == ir.spell_attribute(*value))
        });
    if !fits {
        forget_definition(ir, op);
        ir.set_dictionaries(op, written, attributes);
    }
}

fn store_implied_properties(ir: &mut Ir, op: Op) {
    for property in ir.def(op).properties {
        if let Role::Implied(text) = property.role {
            let value = ir.intern_attribute(AttributeData::Opaque(text(ir, op).into()));
            ir.annotate(op, property.name, value);
        }
    }
}

fn forget_definition(ir: &mut Ir, op: Op) {
    let name = ir.string_attribute(ir.def(op).name);
    ir.unregister(op, name);
}
