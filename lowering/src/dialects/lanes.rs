//! Numbers, and vectors of them. Most arithmetic takes either, and works lane by lane.

use ir_core::{Ir, Op, Type, TypeData, Verdict};
use itertools::Itertools;

/// Far more than any register holds, and few enough for LLVM to split quickly.
pub const MAX_LANES: u64 = 256;

/// `None` unless `ty` is a vector of one dimension.
pub fn lanes(ir: &Ir, ty: Type) -> Option<u64> {
    vector_parts(ir, ty).map(|(lanes, _)| lanes)
}

/// What is no vector is its own lane.
pub fn lane_type(ir: &Ir, ty: Type) -> Type {
    vector_parts(ir, ty).map_or(ty, |(_, lane)| lane)
}

/// `lane`, or a vector of it if `model` is one.
pub fn with_lanes_of(ir: &mut Ir, model: Type, lane: Type) -> Type {
    lanes(ir, model).map_or(lane, |lanes| ir.vector_type(lanes, lane))
}

/// f64, or one of the narrower types in which files hold weights.
pub fn is_float(ir: &Ir, ty: Type) -> bool {
    use TypeData::{F32, F64, OtherFloat};
    matches!(ir.type_data(ty), F64 | F32 | OtherFloat { name: "f16" | "bf16", .. })
}

/// `None` unless `ty` is a number or a vector that is supported.
pub fn bits(ir: &Ir, ty: Type) -> Option<u64> {
    let lane = lane_type(ir, ty);
    let is_integer = [Type::I1, Type::I8, Type::I32, Type::I64, Type::INDEX].contains(&lane);
    let scalar = ir.scalar(lane).filter(|_| is_integer || is_float(ir, lane))?;
    Some(u64::from(scalar.bits) * lanes(ir, ty).unwrap_or(1))
}

pub(super) fn verify_lanes(ir: &Ir, op: Op) -> Verdict {
    let fits = ir.operand_types(op).chain(ir.result_types(op)).map(|ty| lanes(ir, ty)).all_equal();
    ir.require(op, fits, "the operands and the result must have the same number of lanes")
}

fn vector_parts(ir: &Ir, ty: Type) -> Option<(u64, Type)> {
    match ir.type_data(ty) {
        TypeData::Vector { shape, element } if let [lanes @ 1..=MAX_LANES] = shape[..] => {
            Some((lanes, *element))
        }
        _ => None,
    }
}
