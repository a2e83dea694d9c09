//! Checks one op against its definition.

use itertools::Itertools;
use toy_source::wording::counted;

use crate::builtin::UNREGISTERED;
use crate::definition::Role;
use crate::{Constraint, Ir, Op, Traits, Type, Verdict};

pub fn verify_op(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    if *def == UNREGISTERED {
        return Ok(());
    }
    verify_arity(ir, op)?;
    verify_types(ir, op)?;
    verify_count(ir, op, "region", ir.regions(op).len(), def.regions)?;
    verify_count(ir, op, "successor", ir.successors(op).len(), def.successors)?;
    verify_properties(ir, op)?;
    if def.traits.contains(Traits::SAME_TYPES)
        && !ir.operand_types(op).chain(ir.result_types(op)).all_equal()
    {
        return Err(ir.error(op, format!("`{}` needs one type for operands and result", def.name)));
    }
    if def.successors > 0 {
        let parameters = ir.successors(op).iter().flat_map(|&block| ir.argument_types(block));
        if !parameters.eq(ir.operand_types(op).skip(def.operands.len())) {
            return Err(ir.error(op, "this branch does not pass what its target's arguments are"));
        }
    }
    def.verify.map_or(Ok(()), |verify| verify(ir, op))
}

/// Whether `op` has the right number of operands and results, but not of the types declared.
pub fn fails_only_by_types(ir: &Ir, op: Op) -> bool {
    verify_arity(ir, op).is_ok() && verify_types(ir, op).is_err()
}

fn verify_arity(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    let verify = |noun, found: usize, fixed: &[Constraint], more: Option<Constraint>| {
        let found = if more.is_some() { found.min(fixed.len()) } else { found };
        verify_count(ir, op, noun, found, fixed.len())
    };
    verify("operand", ir.operands(op).len(), def.operands, def.more_operands)?;
    verify("result", ir.results(op).len(), def.results, def.more_results)
}

fn verify_types(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    let verify = |noun, ty: Type, constraint: &Constraint| {
        if (constraint.accepts)(ir, ty) {
            return Ok(());
        }
        let name = def.name;
        let wanted = constraint.description;
        let ty = ir.spell_type(ty);
        Err(ir.error(op, format!("this {noun} of `{name}` must be {wanted}, not `{ty}`")))
    };
    let operands = def.operands.iter().chain(def.more_operands.iter().cycle());
    let results = def.results.iter().chain(def.more_results.iter().cycle());
    for (ty, wanted) in ir.operand_types(op).zip(operands) {
        verify("operand", ty, wanted)?;
    }
    for (ty, wanted) in ir.result_types(op).zip(results) {
        verify("result", ty, wanted)?;
    }
    Ok(())
}

fn verify_count(ir: &Ir, op: Op, noun: &str, found: usize, wanted: usize) -> Verdict {
    if found == wanted {
        return Ok(());
    }
    let name = ir.name(op);
    let wanted = counted(wanted, noun);
    Err(ir.error(op, format!("`{name}` must have {wanted}, but this one has {found}")))
}

fn verify_properties(ir: &Ir, op: Op) -> Verdict {
    let def = ir.def(op);
    let fail = |fault: String| Err(ir.error(op, format!("`{}` {fault}", def.name)));
    for (name, value) in ir.entries(ir.properties(op)) {
        match def.property(name) {
            None => return fail(format!("has no property `{name}`")),
            Some(property) if matches!(property.role, Role::Implied(_)) => {
                return fail(format!("is not supported with this `{name}`"));
            }
            Some(property) if !(property.accepts)(ir.attribute_data(*value)) => {
                return fail(format!("needs {} as its `{name}`", property.description));
            }
            Some(_) => {}
        }
    }
    let mut required = def.properties.iter().filter(|property| {
        matches!(property.role, Role::Required | Role::InDictionary { is_required: true })
    });
    let Some(missing) = required.find(|property| ir.property(op, property.name).is_none()) else {
        return Ok(());
    };
    // Old listings call a function's `function_type` its `type`.
    let mut attributes = ir.entries(ir.attributes(op)).iter().map(|(name, _)| name);
    let renamed = attributes.find(|name| missing.name.ends_with(&format!("_{name}")));
    fail(format!("lacks its `{}`, {}", missing.name, missing.description)).map_err(|error| {
        error.maybe_help(renamed.map(|old| format!("`{old}` is now `{}`", missing.name)))
    })
}
