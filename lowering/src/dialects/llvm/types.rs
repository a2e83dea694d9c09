//! `!llvm.ptr`, `!llvm.array<4 x i8>` and `!llvm.func<i32 (ptr, ...)>`.

use ir_core::function::Signature;
use ir_core::text::{Parsed, Parser, Printer};
use ir_core::{Constraint, Ir, Parameter, ParametricDef, Type};

use crate::dialects::lanes::{bits, lane_type, with_lanes_of};

pub static POINTER_TYPE: ParametricDef = ParametricDef {
    name: "llvm.ptr",
    parse: |parser| {
        if parser.at("<") { Err(parser.expected("no address space")) } else { Ok(vec![]) }
    },
    print: |_, _| {},
};

pub static ARRAY_TYPE: ParametricDef = ParametricDef {
    name: "llvm.array",
    parse: |parser| {
        parser.expect("<")?;
        let length = Parameter::Integer(parser.integer()?);
        parser.expect("x")?;
        let element = parse_parameter(parser)?;
        parser.expect(">").map(|()| vec![length, element])
    },
    print: |printer, parameters| {
        print_parameter(printer.text("<"), &parameters[0]);
        print_parameter(printer.text(" x "), &parameters[1]);
        printer.text(">");
    },
};

/// Its parameters are the result or `void`, the inputs, and perhaps `...`.
pub static FUNCTION_TYPE: ParametricDef = ParametricDef {
    name: "llvm.func",
    parse: |parser| {
        parser.expect("<")?;
        let mut parameters = vec![parse_parameter(parser)?];
        parameters.extend(parser.list("(", ")", parse_parameter)?);
        parser.expect(">").map(|()| parameters)
    },
    print: |printer, parameters| {
        print_parameter(printer.text("<"), &parameters[0]);
        printer.text(" (").list(&parameters[1..], print_parameter).text(")>");
    },
};

const VOID: Parameter = Parameter::Keyword("void");
const VARIADIC: Parameter = Parameter::Keyword("...");

pub const I64: Constraint = Constraint { description: "`i64`", accepts: |_, ty| ty == Type::I64 };
pub const POINTER: Constraint = Constraint { description: "`!llvm.ptr`", accepts: is_pointer };
pub const INTEGERS: Constraint = Constraint {
    description: "an integer, or a vector of them",
    accepts: |ir, ty| [Type::I1, Type::I8, Type::I32, Type::I64].contains(&lane_type(ir, ty)),
};
pub const VALUE: Constraint = Constraint {
    description: "a number, a vector or `!llvm.ptr`",
    accepts: |ir, ty| {
        bits(ir, ty).is_some() && lane_type(ir, ty) != Type::INDEX || is_pointer(ir, ty)
    },
};

/// What stands for a number, a vector or a buffer.
pub fn type_for(ir: &mut Ir, ty: Type) -> Type {
    match (bits(ir, ty), lane_type(ir, ty)) {
        (None, _) => pointer_type(ir),
        (_, Type::INDEX) => with_lanes_of(ir, ty, Type::I64),
        _ => ty,
    }
}

pub fn pointer_type(ir: &mut Ir) -> Type {
    ir.dialect_type(&POINTER_TYPE, Vec::new())
}

pub fn is_pointer(ir: &Ir, ty: Type) -> bool {
    ir.type_parameters(ty, &POINTER_TYPE).is_some()
}

pub fn array_type(ir: &mut Ir, length: u64, element: Type) -> Type {
    ir.dialect_type(&ARRAY_TYPE, vec![Parameter::Integer(length), Parameter::Type(element)])
}

/// `None` unless `ty` is an array of `element`.
pub fn array_length(ir: &Ir, ty: Type, element: Type) -> Option<u64> {
    match *ir.type_parameters(ty, &ARRAY_TYPE)? {
        [Parameter::Integer(length), Parameter::Type(actual)] if actual == element => Some(length),
        _ => None,
    }
}

/// `signature` has at most one result.
pub fn function_type(ir: &mut Ir, signature: &Signature) -> Type {
    let mut parameters = vec![signature.results.first().copied().map_or(VOID, Parameter::Type)];
    parameters.extend(signature.inputs.iter().copied().map(Parameter::Type));
    parameters.extend(signature.is_variadic.then_some(VARIADIC));
    ir.dialect_type(&FUNCTION_TYPE, parameters)
}

pub fn signature_of_type(ir: &Ir, ty: Type) -> Option<Signature> {
    let (result, inputs) = ir.type_parameters(ty, &FUNCTION_TYPE)?.split_first()?;
    Some(Signature {
        inputs: inputs.iter().filter_map(Parameter::as_type).collect(),
        results: result.as_type().into_iter().collect(),
        is_variadic: inputs.last() == Some(&VARIADIC),
    })
}

/// Inside one of the dialect's types, the others go without their prefix.
fn parse_parameter(parser: &mut Parser) -> Parsed<Parameter> {
    Ok(match parser.eat_any_keyword(&["ptr", "void", "..."]) {
        Some("ptr") => Parameter::Type(pointer_type(parser.ir)),
        Some(keyword) => Parameter::Keyword(keyword),
        None => Parameter::Type(parser.ty()?),
    })
}

fn print_parameter(printer: &mut Printer, parameter: &Parameter) {
    match *parameter {
        Parameter::Type(ty) if is_pointer(printer.ir, ty) => printer.text("ptr"),
        Parameter::Type(ty) => printer.ty(ty),
        Parameter::Integer(integer) => printer.display(integer),
        Parameter::Keyword(keyword) => printer.text(keyword),
        Parameter::Signed(_) | Parameter::Attribute(_) => printer,
    };
}
