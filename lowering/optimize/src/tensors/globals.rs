//! The tutorial stores a literal number by number, which makes an instruction of each. That is kept
//! for as long as a learner would read it.

use ir_core::Attribute;
use ir_core::passes::Pass;
use lowering::IN_GLOBAL;
use lowering::dialects::arith;

use crate::tuning::MAX_STORED;
use crate::walk::each_function;

pub static MARK_GLOBALS: Pass = Pass::new(
    "mark-globals",
    "MarkGlobals",
    "marks many or long literals to become global data",
    |module| {
        each_function(module, |ir, function, tuning| {
            let length = |op| {
                let (_, elements) =
                    ir.as_dense(ir.property(op, "value").filter(|_| ir.is(op, &arith::CONSTANT))?)?;
                Some((op, ir.numbers(elements).len() as u64)).filter(|&(_, length)| length > 1)
            };
            let literals: Vec<_> = ir.walk(function).filter_map(length).collect();
            if literals.iter().map(|&(_, length)| length).sum::<u64>() > tuning.max_stored {
                literals
                    .into_iter()
                    .for_each(|(op, _)| ir.annotate(op, IN_GLOBAL, Attribute::UNIT));
            }
        })
    },
)
.with_options(&[MAX_STORED]);
