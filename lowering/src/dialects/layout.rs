//! Where the elements of a tensor or a buffer lie. Shapes and strides are always known.

use ir_core::{
    AttributeData, Container, Extent, Ir, Shape, Shaped, StridedLayout, Type, TypeData, Value,
};
use smallvec::SmallVec;
use toy_source::limits;

use super::lanes::is_float;

pub type Strides = SmallVec<i64, 4>;

#[derive(Clone, PartialEq)]
pub struct Layout {
    pub is_buffer: bool,
    pub shape: Shape,
    pub element: Type,
    /// `None` if the elements are in row-major order, from the start of the memory.
    pub strided: Option<Strided>,
}

/// In elements.
#[derive(Clone, PartialEq)]
pub struct Strided {
    pub strides: Strides,
    /// `None` if it is known only at run time.
    pub offset: Option<i64>,
}

impl Layout {
    /// `None` unless `ty` is a kind of tensor or memref that is supported.
    pub fn of_type(ir: &Ir, ty: Type) -> Option<Layout> {
        let (is_buffer, shape, element, strided) = match ir.type_data(ty) {
            TypeData::Tensor { shape, element } => (false, shape.clone()?, *element, None),
            TypeData::MemRef { shape, element } => (true, shape.clone(), *element, None),
            TypeData::Shaped(shaped) if shaped.container == Container::MemRef => {
                (true, shaped.fixed_shape()?, shaped.element, Some(strided(ir, shaped)?))
            }
            _ => return None,
        };
        let count = shape.iter().try_fold(1u64, |count, &extent| count.checked_mul(extent))?;
        let is_supported = match element {
            Type::I8 => is_buffer && i64::try_from(count).is_ok(),
            _ => {
                (element == Type::INDEX || is_float(ir, element))
                    && (1..=limits::ELEMENTS).contains(&count)
            }
        };
        is_supported.then_some(Layout { is_buffer, shape, element, strided })
    }

    /// For an operand of a verified op.
    pub fn of(ir: &Ir, value: Value) -> Layout {
        Layout::of_type(ir, ir.type_of(value)).expect("it is a supported tensor or memref")
    }

    pub fn to_type(&self, ir: &mut Ir) -> Type {
        let layout = self.strided.as_ref().map(|Strided { strides, offset }| {
            let strides = strides.iter().copied().map(Some).collect();
            ir.intern_attribute(AttributeData::Strided(StridedLayout { strides, offset: *offset }))
        });
        ir.shaped_type(Shaped {
            container: if self.is_buffer { Container::MemRef } else { Container::Tensor },
            extents: Some(self.shape.iter().copied().map(Extent::Fixed).collect()),
            element: self.element,
            attributes: Vec::from_iter(layout),
        })
    }

    pub fn count(&self) -> u64 {
        self.shape.iter().product()
    }

    pub fn element_bytes(&self, ir: &Ir) -> u64 {
        ir.scalar(self.element).map_or(0, |scalar| scalar.bytes() as u64)
    }

    pub fn bytes(&self, ir: &Ir) -> u64 {
        self.count() * self.element_bytes(ir)
    }

    pub fn strides(&self) -> Strides {
        self.strided
            .as_ref()
            .map_or_else(|| row_major(&self.shape), |strided| strided.strides.clone())
    }

    pub fn offset(&self) -> Option<i64> {
        self.strided.as_ref().map_or(Some(0), |strided| strided.offset)
    }
}

pub fn row_major(shape: &[u64]) -> Strides {
    (0..shape.len()).map(|axis| shape[axis + 1..].iter().product::<u64>() as i64).collect()
}

/// The subscripts of the element at `index` in row-major order.
pub fn subscripts_of(shape: &[u64], index: u64) -> Shape {
    shape
        .iter()
        .zip(row_major(shape))
        .map(|(extent, stride)| index / stride as u64 % extent)
        .collect()
}

fn strided(ir: &Ir, shaped: &Shaped) -> Option<Strided> {
    let [layout] = shaped.attributes[..] else { return None };
    let AttributeData::Strided(layout) = ir.attribute_data(layout) else { return None };
    // With these bounds, no sum of offsets can overflow.
    let is_modest = |number: &i64| (0..=limits::ELEMENTS as i64).contains(number);
    let strides: Strides =
        layout.strides.iter().map(|stride| stride.filter(is_modest)).collect::<Option<_>>()?;
    let fits = shaped.rank() == Some(strides.len()) && layout.offset.iter().all(is_modest);
    fits.then_some(Strided { strides, offset: layout.offset })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_strided_layout_survives_its_type() {
        let mut ir = Ir::default();
        let strided = Some(Strided { strides: [12, 2].into(), offset: None });
        let layout = Layout { is_buffer: true, shape: [2, 3].into(), element: Type::F32, strided };
        let ty = layout.to_type(&mut ir);
        assert_eq!(ir.spell_type(ty), "memref<2x3xf32, strided<[12, 2], offset: ?>>");
        assert!(Layout::of_type(&ir, ty) == Some(layout));
    }

    #[test]
    fn the_last_subscript_runs_fastest() {
        assert_eq!(row_major(&[2, 3, 4])[..], [12, 4, 1]);
        assert_eq!(subscripts_of(&[2, 3, 4], 17)[..], [1, 1, 1]);
    }
}
