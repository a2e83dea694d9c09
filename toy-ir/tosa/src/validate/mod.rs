//! Checks tosa ops against what the module's target supports. It looks at no other op.

mod rules;
mod target;

use std::collections::HashSet;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::wording::grouped;
use ir_core::{Ir, Op, Problems, Traits, Type, Verdict};
use itertools::Itertools;

use self::rules::{Needs, RULES, Rule};
pub use self::target::Level;
use self::target::Target;
use crate::checked::Checked;
use crate::ops::{CONCAT, CONST_SHAPE, MUL};
use crate::types::shape_rank;
use crate::verify;

pub static VALIDATE: Pass = Pass::check(
    "tosa-validate",
    "TosaValidation",
    "refuses tosa ops that the module's target does not support",
    run,
);

fn run(module: &mut Module) -> Result<(), Problems> {
    let mut validator =
        Validator { ir: &module.ir, unchecked: HashSet::new(), problems: Problems::default() };
    validator.visit(module.op, &Target::default());
    validator.problems.into_result()
}

struct Validator<'ir> {
    ir: &'ir Ir,
    /// The names that have been reported as unchecked.
    unchecked: HashSet<&'ir str>,
    problems: Problems,
}

impl Validator<'_> {
    fn visit(&mut self, op: Op, outer: &Target) {
        let ir = self.ir;
        if ir.name(op).starts_with("tosa.") && !self.problems.is_full() {
            let verdict = self.validate(Checked { ir, op }, outer);
            self.problems.extend(verdict.err());
        }
        let own = match ir.has(op, Traits::SYMBOL_TABLE).then(|| Target::of(ir, op)) {
            Some(Err(error)) => return self.problems.push(error),
            Some(Ok(own)) => own,
            None => None,
        };
        for inner in ir.nested_blocks(op).flat_map(|block| ir.ops(block)) {
            self.visit(inner, own.as_ref().unwrap_or(outer));
        }
    }

    fn validate(&mut self, op: Checked, target: &Target) -> Verdict {
        let ir = self.ir;
        match RULES.iter().find(|rule| rule.ops.contains(&ir.def(op.op))) {
            Some(rule) => {
                verify::strictly(op)?;
                check_elements(op, rule, target)?;
                check_parameters(op, rule, target)?;
            }
            None if ir.is(op.op, &CONST_SHAPE) => {}
            None if !self.unchecked.insert(ir.name(op.op)) => return Ok(()),
            None => {
                return Err(op
                    .error("is unchecked: `tosa-validate` has no rules for this op")
                    .help("`mlir-opt --tosa-validate` has rules for all of them"));
            }
        }
        let Some(level) = target.level else { return Ok(()) };
        op.require(
            !ir.is(op.op, &CONCAT) || ir.operands(op.op).len() <= level.max_list_length,
            || {
                format!(
                    "may have at most {} operands at level {}",
                    level.max_list_length, level.name
                )
            },
        )?;
        let mut types = ir.operand_types(op.op).chain(ir.result_types(op.op));
        types.try_for_each(|ty| check_size(op, ty, level, target))
    }
}

fn check_elements(op: Checked, rule: &Rule, target: &Target) -> Verdict {
    let tensors = rule.inputs.clone().map(|index| op.input(index)).chain([op.output()]);
    let elements = tensors.map(|tensor| op.ir.spell_type(tensor.element)).collect_vec();
    let mut rows = rule.rows.iter().copied().flatten();
    let on = || format!("on {}", describe(&elements));
    let Some((_, needs)) =
        rows.clone().find(|(row, _)| row.iter().cycle().zip(&elements).all(|(a, b)| a == b))
    else {
        return Err(op
            .error(format!("{} is in no TOSA profile or extension", on()))
            .help(format!("it takes {}", rows.by_ref().map(|(row, _)| describe(row)).join("; "))));
    };
    match lacking(needs, target) {
        None => Ok(()),
        Some(lacking) => Err(op
            .error(format!("{} needs {lacking}, which the target lacks", on()))
            .help("the module's attribute `tosa.target_env` says what the target has")),
    }
}

/// `f32`, or `i8 and i8 to i32`.
fn describe(elements: &[impl AsRef<str>]) -> String {
    let mut names = elements.iter().map(AsRef::as_ref);
    match names.clone().all_equal_value() {
        Ok(only) => format!("`{only}`"),
        Err(_) => {
            let result = names.next_back().unwrap_or_default();
            format!("`{}` to `{result}`", names.dedup().format("` and `"))
        }
    }
}

fn lacking(needs: &Needs, target: &Target) -> Option<String> {
    if let Some(extension) = needs.extensions.iter().find(|name| !target.has(name)) {
        Some(format!("the extension `{extension}`"))
    } else if !needs.profiles.iter().any(|name| target.has(name)) {
        Some(format!("the profile `{}`", needs.profiles.join("` or `")))
    } else {
        (needs.draft_version && !target.has_draft_version)
            .then(|| "the specification version 1.1.draft".to_owned())
    }
}

/// Zero points and shifts.
fn check_parameters(op: Checked, rule: &Rule, target: &Target) -> Verdict {
    let ir = op.ir;
    for (index, ty) in
        ir.operand_types(op.op).enumerate().take(ir.def(op.op).operands.len()).skip(rule.inputs.end)
    {
        let is_known = shape_rank(ir, ty).is_some() || op.constant(index).is_some();
        op.require(is_known || target.has("dynamic"), || {
            format!(
                "needs a constant as operand {index}, unless the target has the extension `dynamic`"
            )
        })?;
    }
    if ir.is(op.op, &MUL)
        && let Some(shift) = op.constant_number(2)
    {
        let max = if op.input(0).element == Type::I32 { 63.0 } else { 0.0 };
        op.require((0.0..=max).contains(&shift), || {
            format!("cannot shift by {shift}: it shifts only `i32`, by 0 to 63")
        })?;
    }
    Ok(())
}

fn check_size(op: Checked, ty: Type, level: Level, target: &Target) -> Verdict {
    let ir = op.ir;
    let Some(tensor) = ir.shaped(ty) else { return Ok(()) };
    let Level { name, max_dimensions, max_bytes, .. } = level;
    let rank = tensor.rank().unwrap_or_default();
    op.require(rank <= max_dimensions, || {
        format!("has a tensor of rank {rank}, but level {name} allows at most {max_dimensions}")
    })?;
    let Some(shape) = tensor.fixed_shape() else {
        // From version 1.1 on, only the rank must be known.
        return op.require(target.has_draft_version && tensor.extents.is_some(), || {
            format!("needs static shapes, but has a `{}`", ir.spell_type(ty))
        });
    };
    let element_bytes = ir.scalar(tensor.element).map_or(1, |scalar| scalar.bytes() as u64);
    let bytes = shape.into_iter().fold(element_bytes, u64::saturating_mul);
    op.require(bytes <= max_bytes, || {
        let ty = ir.spell_type(ty);
        let max = grouped(max_bytes);
        format!("has a `{ty}`, but level {name} allows a tensor at most {max} bytes")
    })
}
