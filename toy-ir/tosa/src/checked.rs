//! What the verifiers and the validation ask about an op.

use ir_core::{Attribute, Diagnostic, Ir, Op, Shaped, Type, Verdict};

use crate::ops::{CONST, CONST_SHAPE};

/// An op whose operands and result fit the constraints of its definition.
#[derive(Clone, Copy)]
pub struct Checked<'ir> {
    pub ir: &'ir Ir,
    pub op: Op,
}

impl Checked<'_> {
    pub fn input(self, index: usize) -> Shaped {
        self.tensor(self.ir.operand_type(self.op, index))
    }

    pub fn output(self) -> Shaped {
        self.tensor(self.ir.result_type(self.op))
    }

    /// The value of an operand, if a constant defines it.
    pub fn constant(self, index: usize) -> Option<Attribute> {
        let ir = self.ir;
        let definer = ir.defining_op(ir.operand(self.op, index))?;
        match ir.name(definer) {
            "arith.constant" => ir.property(definer, "value"),
            name if name == CONST.name || name == CONST_SHAPE.name => {
                ir.property(definer, "values")
            }
            _ => None,
        }
    }

    /// The number in an operand of one element, if it is constant.
    pub fn constant_number(self, index: usize) -> Option<f64> {
        let value = self.constant(index)?;
        // The constant may be wrong itself, and large.
        self.ir.type_of_any_value(value).filter(|&ty| self.ir.element_count(ty) == Some(1))?;
        match self.ir.dense_integers(value) {
            Some(integers) => integers.first().map(|&integer| integer as f64),
            None => self.ir.dense_floats(value)?.first().copied(),
        }
    }

    /// `fault` follows the op's name.
    pub fn error(self, fault: impl AsRef<str>) -> Diagnostic {
        self.ir.error(self.op, format!("`{}` {}", self.ir.name(self.op), fault.as_ref()))
    }

    pub fn require(self, holds: bool, fault: impl FnOnce() -> String) -> Verdict {
        if holds { Ok(()) } else { Err(self.error(fault())) }
    }

    fn tensor(self, ty: Type) -> Shaped {
        self.ir.shaped(ty).expect("the op's constraints ask for a tensor")
    }
}
