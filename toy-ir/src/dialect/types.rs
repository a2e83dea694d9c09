//! The types of Toy's values: tensors of f64, and structs of those.

use ir_core::text::{Parsed, Parser, Printer};
use ir_core::{Constraint, Ir, Parameter, ParametricDef, Type, TypeData};
use toy_source::Diagnostic;

/// `!toy.struct<T, U>`. Its fields have no names, so structs match by structure.
pub static STRUCT_TYPE: ParametricDef =
    ParametricDef { name: "toy.struct", parse: parse_struct_type, print: print_struct_type };

pub const F64_TENSOR: Constraint =
    Constraint { description: "a tensor of f64, with a fixed shape or `*`", accepts: is_tensor };

/// A shape, an axis or a bound, which is no part of the data.
pub const SETTING: Constraint =
    Constraint { description: "a tensor of f64 that holds whole numbers", accepts: is_tensor };

pub const TENSOR_OR_STRUCT: Constraint = Constraint {
    description: "a tensor of f64 or a `!toy.struct`",
    accepts: |ir, ty| is_tensor(ir, ty) || field_types(ir, ty).is_some(),
};

pub fn is_tensor(ir: &Ir, ty: Type) -> bool {
    matches!(ir.type_data(ty), TypeData::Tensor { element: Type::F64, .. })
}

/// Whether two types can describe one value: they are equal, or one just leaves the shape open.
pub fn are_compatible(ir: &Ir, a: Type, b: Type) -> bool {
    a == b || is_tensor(ir, a) && is_tensor(ir, b) && [a, b].contains(&Type::UNRANKED_TENSOR)
}

pub fn struct_type(ir: &mut Ir, fields: impl IntoIterator<Item = Type>) -> Type {
    ir.dialect_type(&STRUCT_TYPE, fields.into_iter().map(Parameter::Type).collect())
}

/// `None` unless `ty` is a struct.
pub fn field_types(ir: &Ir, ty: Type) -> Option<impl ExactSizeIterator<Item = Type>> {
    let fields = ir.type_parameters(ty, &STRUCT_TYPE)?.iter();
    Some(fields.map(|field| field.as_type().expect("a struct's parameters are types")))
}

pub fn field_type(ir: &Ir, ty: Type, index: usize) -> Option<Type> {
    ir.type_parameters(ty, &STRUCT_TYPE)?.get(index)?.as_type()
}

// ANCHOR: parse
fn parse_struct_type(parser: &mut Parser) -> Parsed<Vec<Parameter>> {
    parser.expect("<")?;
    let fields = parser.separated(|parser| {
        let span = parser.here();
        let ty = parser.ty()?;
        if (TENSOR_OR_STRUCT.accepts)(parser.ir, ty) {
            return Ok(Parameter::Type(ty));
        }
        Err(Diagnostic::error(span, format!("a field must be {}", TENSOR_OR_STRUCT.description)))
    })?;
    parser.expect(">").map(|()| fields)
}
// ANCHOR_END: parse

fn print_struct_type(printer: &mut Printer, fields: &[Parameter]) {
    printer.text("<").types(fields.iter().filter_map(Parameter::as_type)).text(">");
}
