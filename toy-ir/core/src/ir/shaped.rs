//! One view of all tensors, memrefs and vectors, for code that must take any of them.
//!
//! Most are plain: their extents are fixed, and they have no encoding, layout or memory space.
//! Those have variants of their own in [`TypeData`], so that a pass which matches on one need not
//! think of the rest.

use smallvec::SmallVec;

use crate::{Attribute, Ir, Shape, Type, TypeData};

/// ```
/// use ir_core::{Extent, Ir, Shaped, Type};
///
/// let mut ir = Ir::default();
/// let ty = ir.shaped_type(Shaped::tensor([Extent::Dynamic, Extent::Fixed(3)], Type::F32));
/// assert_eq!(ir.spell_type(ty), "tensor<?x3xf32>");
/// assert_eq!(ir.shaped(ty).unwrap().rank(), Some(2));
/// assert_eq!(ir.shape(ty), None);
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shaped {
    pub container: Container,
    /// `None` if it is unranked.
    pub extents: Option<Extents>,
    pub element: Type,
    /// A tensor's encoding, or a memref's layout and memory space.
    pub attributes: Vec<Attribute>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Container {
    Tensor,
    MemRef,
    Vector,
}

pub type Extents = SmallVec<Extent, 4>;

/// The size of one dimension.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Extent {
    Fixed(u64),
    /// `?`
    Dynamic,
    /// `[4]`: a multiple of this, which the processor chooses.
    Scalable(u64),
}

impl Shaped {
    pub fn tensor(extents: impl IntoIterator<Item = Extent>, element: Type) -> Shaped {
        let extents = Some(extents.into_iter().collect());
        Shaped { container: Container::Tensor, extents, element, attributes: Vec::new() }
    }

    pub fn rank(&self) -> Option<usize> {
        self.extents.as_ref().map(Extents::len)
    }

    /// `None` unless it is ranked and every extent is fixed.
    pub fn fixed_shape(&self) -> Option<Shape> {
        self.extents.as_ref()?.iter().map(|extent| extent.fixed()).collect()
    }
}

impl Container {
    pub fn keyword(self) -> &'static str {
        match self {
            Container::Tensor => "tensor",
            Container::MemRef => "memref",
            Container::Vector => "vector",
        }
    }
}

impl Extent {
    pub fn fixed(self) -> Option<u64> {
        match self {
            Extent::Fixed(extent) => Some(extent),
            _ => None,
        }
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Extent::Fixed(extent) => extent.fmt(out),
            Extent::Dynamic => out.write_str("?"),
            Extent::Scalable(extent) => write!(out, "[{extent}]"),
        }
    }
}

impl Ir {
    pub fn shaped_type(&mut self, shaped: Shaped) -> Type {
        let element = shaped.element;
        self.intern_type(match (shaped.container, shaped.fixed_shape()) {
            _ if !shaped.attributes.is_empty() => TypeData::Shaped(Box::new(shaped)),
            (Container::Tensor, shape) if shape.is_some() || shaped.extents.is_none() => {
                TypeData::Tensor { shape, element }
            }
            (Container::MemRef, Some(shape)) => TypeData::MemRef { shape, element },
            (Container::Vector, Some(shape)) => TypeData::Vector { shape, element },
            _ => TypeData::Shaped(Box::new(shaped)),
        })
    }

    /// `None` unless `ty` is a tensor, a memref or a vector.
    pub fn shaped(&self, ty: Type) -> Option<Shaped> {
        let (container, shape, &element) = match self.type_data(ty) {
            TypeData::Tensor { shape, element } => (Container::Tensor, shape.as_ref(), element),
            TypeData::MemRef { shape, element } => (Container::MemRef, Some(shape), element),
            TypeData::Vector { shape, element } => (Container::Vector, Some(shape), element),
            TypeData::Shaped(shaped) => return Some(Shaped::clone(shaped)),
            _ => return None,
        };
        let extents = shape.map(|shape| shape.iter().copied().map(Extent::Fixed).collect());
        Some(Shaped { container, extents, element, attributes: Vec::new() })
    }
}
