//! The data structures: one file for each concept, all stored in one [`Ir`].
//!
//! `Op`, `Value`, `Block` and the rest are 4-byte ids; `OpData` and the like are what they stand
//! for. Ids are never reused, so a side table keyed by them stays valid while the IR changes.

mod affine;
mod arena;
mod attribute;
mod block;
mod location;
mod op;
mod scalar;
mod shaped;
#[cfg(test)]
mod test_ops;
mod types;
mod value;

use cranelift_entity::{ListPool, PrimaryMap};

pub use self::affine::{AffineExpr, AffineMap, AffineOperator, StridedLayout};
pub use self::arena::IdRange;
use self::arena::Interner;
pub(crate) use self::attribute::splat_if_equal;
pub use self::attribute::{Attribute, AttributeData, Elements, Entries};
pub use self::block::{Block, Region};
pub use self::location::{FusedParts, Location, LocationData};
pub use self::op::Op;
pub(crate) use self::scalar::OTHER_FLOATS;
pub use self::scalar::{Scalar, ScalarKind};
pub use self::shaped::{Container, Extent, Extents, Shaped};
pub use self::types::{Shape, Type, TypeData};
pub use self::value::{Value, ValueMap};

/// Holds every op, block, region, value, type and attribute of a module. All questions about them,
/// and all edits, are its methods.
///
/// ```
/// # use ir_core::Source;
/// # use ir_core::text::{ParseOptions, parse_module};
/// let source = Source::decode("input.mlir", br#"
///     %0 = "a.number"() {value = 7 : i32} : () -> i32
///     %1 = "a.copy"(%0) : (i32) -> i32
///     "a.print"(%1) : (i32) -> ()
/// "#);
/// let mut module = parse_module(&source, ParseOptions::ANY_DIALECT).unwrap();
/// let ir = &mut module.ir;
/// let [number, copy, print] = ir.body_ops(module.op).collect::<Vec<_>>()[..] else { panic!() };
/// assert_eq!(ir.annotation(number, "value").and_then(|value| ir.as_integer(value)), Some(7));
///
/// ir.replace(copy, ir.operand(copy, 0));
/// assert!(ir.users(ir.result(number)).eq([print]));
/// assert!(ir.next_op(number) == Some(print));
/// ```
pub struct Ir {
    ops: PrimaryMap<Op, op::OpData>,
    blocks: PrimaryMap<Block, block::BlockData>,
    regions: PrimaryMap<Region, block::RegionData>,
    values: PrimaryMap<Value, value::ValueData>,
    operands: PrimaryMap<value::Operand, value::OperandData>,
    locations: PrimaryMap<Location, LocationData>,
    location_lists: ListPool<Location>,
    block_lists: ListPool<Block>,
    region_lists: ListPool<Region>,
    types: Interner<Type, TypeData>,
    attributes: Interner<Attribute, AttributeData>,
    elements: Interner<Elements, Vec<u64>>,
}

impl Default for Ir {
    fn default() -> Ir {
        Ir {
            ops: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            values: PrimaryMap::new(),
            operands: PrimaryMap::new(),
            locations: PrimaryMap::from_iter([LocationData::Unknown]),
            location_lists: ListPool::new(),
            block_lists: ListPool::new(),
            region_lists: ListPool::new(),
            types: Interner::starting_with(types::PREDEFINED),
            attributes: Interner::starting_with(attribute::PREDEFINED),
            elements: Interner::starting_with([]),
        }
    }
}
