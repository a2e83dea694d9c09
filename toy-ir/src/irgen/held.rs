//! What a variable holds. A struct stays in pieces while its fields are assigned, so that such an
//! assignment takes the same time however many fields there are, and a loop carries only tensors.

use ir_core::{Builder, Ir, NewOp, Place, Type, Value};
use rustc_hash::FxHashMap;
use toy_source::Span;

use crate::dialect::{STRUCT, StructAccess, field_type, field_types};

pub struct Held {
    ty: Type,
    /// Has the fields that are not in `pieces`. `None` if all are.
    base: Option<Value>,
    pieces: FxHashMap<usize, Held>,
    /// The pieces put together, if they have not changed since.
    joined: Option<Value>,
    /// The last assignment to all of this, if the current block has one.
    assigned: Option<Span>,
}

/// One tensor of a variable.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub value: Value,
    pub assigned: Option<Span>,
}

impl Held {
    pub fn new(ir: &Ir, value: Value, assigned: Option<Span>) -> Held {
        let (ty, pieces) = (ir.type_of(value), FxHashMap::default());
        Held { ty, base: Some(value), pieces, joined: None, assigned }
    }

    /// The value of the field that `path` leads to. Each step comes with the place that names it.
    pub fn read(&mut self, builder: &mut Builder, path: &[(usize, Span)]) -> Value {
        let Some(((index, _), rest)) = path.split_first() else { return self.whole(builder) };
        if let Some(piece) = self.pieces.get_mut(index) {
            return piece.read(builder, rest);
        }
        path.iter().fold(self.base(), |value, &(index, span)| {
            builder.location = builder.location_at(span);
            let access = StructAccess { input: value, index }.op(builder.ir);
            builder.value(access)
        })
    }

    /// The field that `path` leads to, split off so that it can be changed.
    pub fn piece(
        &mut self,
        builder: &mut Builder,
        path: impl IntoIterator<Item = usize>,
    ) -> &mut Held {
        path.into_iter().fold(self, |whole, index| {
            whole.joined = None;
            if !whole.pieces.contains_key(&index) {
                let field = whole.field_of_base(builder, index);
                whole.pieces.insert(index, field);
            }
            whole.pieces.get_mut(&index).expect("the piece is there")
        })
    }

    /// For a tensor that keeps its shape.
    pub fn update(&mut self, value: Value) {
        self.base = Some(value);
    }

    /// Adds the tensors in this, in the order of the fields.
    pub fn leaves(&self, builder: &mut Builder, leaves: &mut Vec<Leaf>) {
        let Some(count) = field_types(builder, self.ty).map(|fields| fields.len()) else {
            return leaves.push(Leaf { value: self.base(), assigned: self.assigned });
        };
        for index in 0..count {
            match self.pieces.get(&index) {
                Some(piece) => piece.leaves(builder, leaves),
                None => self.field_of_base(builder, index).leaves(builder, leaves),
            }
        }
    }

    /// The reverse of [`leaves`](Self::leaves).
    pub fn set_leaves(&mut self, ir: &Ir, leaves: &mut impl Iterator<Item = Leaf>) {
        *self = Held::of_leaves(ir, self.ty, leaves);
    }

    fn of_leaves(ir: &Ir, ty: Type, leaves: &mut impl Iterator<Item = Leaf>) -> Held {
        let Some(fields) = field_types(ir, ty) else {
            let Leaf { value, assigned } = leaves.next().expect("there is a value for each leaf");
            return Held::new(ir, value, assigned);
        };
        let pieces = fields.map(|field| Held::of_leaves(ir, field, leaves)).enumerate().collect();
        Held { ty, base: None, pieces, joined: None, assigned: None }
    }

    fn whole(&mut self, builder: &mut Builder) -> Value {
        if self.pieces.is_empty() {
            return self.base();
        }
        // One that was put together in another block may be out of reach here.
        let is_here =
            |&joined: &Value| builder.defining_block(joined).map(Place::End) == Some(builder.place);
        if let Some(joined) = self.joined.filter(is_here) {
            return joined;
        }
        let mut fields = Vec::new();
        while field_type(builder, self.ty, fields.len()).is_some() {
            fields.push(match self.pieces.get_mut(&fields.len()) {
                Some(piece) => piece.whole(builder),
                None => self.field_of_base(builder, fields.len()).base(),
            });
        }
        *self.joined.insert(builder.value(NewOp::new(&STRUCT).operands(fields).result(self.ty)))
    }

    fn field_of_base(&self, builder: &mut Builder, index: usize) -> Held {
        let access = StructAccess { input: self.base(), index }.op(builder.ir);
        let field = builder.value(access);
        Held::new(builder, field, self.assigned)
    }

    fn base(&self) -> Value {
        self.base.expect("what is not among the pieces is in the base")
    }
}

#[cfg(test)]
mod tests {
    use ir_core::Location;

    use super::*;
    use crate::dialect::struct_type;

    #[test]
    fn a_struct_is_put_together_only_when_it_is_read_whole() {
        let mut ir = Ir::default();
        let ty = struct_type(&mut ir, [Type::UNRANKED_TENSOR; 3]);
        let (_, block) = ir.new_body(&[ty, Type::UNRANKED_TENSOR], Location::UNKNOWN);
        let [whole, new] = [0, 1].map(|index| ir.arguments(block).at(index));
        let builder = &mut Builder::new(&mut ir, Place::End(block), Location::UNKNOWN);

        let mut held = Held::new(builder, whole, None);
        held.piece(builder, [1]).update(new);
        assert!(held.read(builder, &[(1, Span::default())]) == new);
        assert!(!builder.ops(block).any(|op| builder.is(op, &STRUCT)));

        let joined = held.read(builder, &[]);
        assert!(builder.operand(builder.defining_op(joined).unwrap(), 1) == new);
        assert!(held.read(builder, &[]) == joined);
        held.piece(builder, [0]).update(new);
        assert!(held.read(builder, &[]) != joined);
    }
}
