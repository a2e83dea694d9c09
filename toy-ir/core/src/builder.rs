//! Making operations.

use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use crate::{Attribute, Block, Entries, Ir, Location, Op, OpDef, Region, Type, Value};

/// All that goes into an op.
pub struct NewOp {
    pub(crate) def: &'static OpDef,
    pub(crate) operands: SmallVec<Value, 4>,
    pub(crate) results: SmallVec<Type, 4>,
    pub(crate) properties: Entries,
    pub(crate) attributes: Entries,
    pub(crate) regions: SmallVec<Region, 4>,
    pub(crate) successors: SmallVec<Block, 4>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Start(Block),
    End(Block),
    Before(Op),
    After(Op),
}

/// Inserts ops one after another, giving them one location. It dereferences to the [`Ir`].
///
/// ```
/// use ir_core::builtin::Module;
/// use ir_core::{Builder, Constraint, Location, NewOp, OpDef, Place, Property, Type};
///
/// static NUMBER: OpDef = OpDef {
///     properties: &[Property::integer("value")],
///     results: &[Constraint::ANY],
///     ..OpDef::named("calc.number")
/// };
/// static SHOW: OpDef = OpDef { operands: &[Constraint::ANY], ..OpDef::named("calc.show") };
///
/// let mut module = Module::default();
/// let place = Place::End(module.body());
/// let mut builder = Builder::new(&mut module.ir, place, Location::UNKNOWN);
/// let seven = builder.integer_attribute(7, Type::I32);
/// let number = builder.value(NewOp::new(&NUMBER).property("value", seven).result(Type::I32));
/// let show = builder.insert(NewOp::new(&SHOW).operands([number]));
///
/// ir_core::verify(&module).unwrap();
/// assert!(module.ir.operand(show, 0) == number);
/// ```
pub struct Builder<'ir> {
    pub ir: &'ir mut Ir,
    pub place: Place,
    pub location: Location,
}

impl NewOp {
    pub fn new(def: &'static OpDef) -> NewOp {
        NewOp {
            def,
            operands: SmallVec::new(),
            results: SmallVec::new(),
            properties: Entries::new(),
            attributes: Entries::new(),
            regions: SmallVec::new(),
            successors: SmallVec::new(),
        }
    }

    /// Of the kind of `op`, and with its properties and attributes.
    pub fn like(ir: &Ir, op: Op) -> NewOp {
        let [properties, attributes] =
            [ir.properties(op), ir.attributes(op)].map(|each| ir.entries(each).to_vec());
        NewOp { properties, attributes, ..NewOp::new(ir.def(op)) }
    }

    pub fn operands(mut self, operands: impl IntoIterator<Item = Value>) -> NewOp {
        self.operands.extend(operands);
        self
    }

    pub fn result(self, ty: Type) -> NewOp {
        self.results([ty])
    }

    pub fn results(mut self, types: impl IntoIterator<Item = Type>) -> NewOp {
        self.results.extend(types);
        self
    }

    pub fn property(mut self, name: &'static str, value: Attribute) -> NewOp {
        self.properties.push((name.into(), value));
        self
    }

    pub fn region(mut self, region: Region) -> NewOp {
        self.regions.push(region);
        self
    }

    pub fn successors(mut self, blocks: impl IntoIterator<Item = Block>) -> NewOp {
        self.successors.extend(blocks);
        self
    }
}

impl<'ir> Builder<'ir> {
    pub fn new(ir: &'ir mut Ir, place: Place, location: Location) -> Self {
        Builder { ir, place, location }
    }

    /// For making the ops that replace `op`.
    pub fn before(ir: &'ir mut Ir, op: Op) -> Self {
        let location = ir.location(op);
        Builder { ir, place: Place::Before(op), location }
    }

    /// A builder for another place, with this one's location.
    pub fn at(&mut self, place: Place) -> Builder<'_> {
        Builder { ir: self.ir, place, location: self.location }
    }

    pub fn insert(&mut self, new: NewOp) -> Op {
        let op = self.ir.new_op(new, self.location);
        self.ir.move_op(op, self.place);
        if let Place::Start(_) | Place::After(_) = self.place {
            self.place = Place::After(op);
        }
        op
    }

    /// Inserts an op and gives its result.
    pub fn value(&mut self, new: NewOp) -> Value {
        let op = self.insert(new);
        self.ir.result(op)
    }
}

impl Deref for Builder<'_> {
    type Target = Ir;

    fn deref(&self) -> &Ir {
        self.ir
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut Ir {
        self.ir
    }
}
