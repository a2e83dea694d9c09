//! The forms that most ops on tensors share.

use ir_core::text::Piece::{Attributes, Custom, OperandsFrom, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Ir, Mismatch, Op, OpDef, Operands, Shape, Traits, Verdict};
use toy_source::wording::{counted, spell_shape};

use super::shapes::{broadcast, verify_shapes};
use super::types::{F64_TENSOR, SETTING};

// ANCHOR: unary
/// `(%0 : T) to U`. The result has the operand's shape.
pub const fn unary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        summary,
        traits: Traits::PURE,
        operands: &[F64_TENSOR],
        results: &[F64_TENSOR],
        syntax: Some(&[
            Text("("),
            Custom(TYPED_OPERANDS),
            Text(")"),
            Attributes,
            Text(" to "),
            ResultType,
        ]),
        verify: Some(verify_shapes),
        infer_shape: Some(|_, _, shapes| Ok(shapes[0].into())),
        ..OpDef::named(name)
    }
}
// ANCHOR_END: unary

/// As [`unary`], but one more operand may follow, such as an axis.
pub const fn with_option(name: &'static str, summary: &'static str) -> OpDef {
    OpDef { more_operands: Some(SETTING), verify: Some(verify_option), ..unary(name, summary) }
}

/// `%0, %1 : T` if all the types agree, else `%0, %1 : (T, U) -> V`. The operands are broadcast.
pub const fn binary(name: &'static str, summary: &'static str) -> OpDef {
    OpDef {
        operands: &[F64_TENSOR, F64_TENSOR],
        syntax: Some(&[
            Text(" "),
            OperandsFrom(0),
            Attributes,
            Text(" : "),
            Custom(Directive { parse: parse_binary_types, print: print_binary_types }),
        ]),
        infer_shape: Some(broadcast_operands),
        ..unary(name, summary)
    }
}

/// How Toy writes an op: `+`, or `exp`.
pub fn spelling(def: &OpDef) -> &'static str {
    match def.name.trim_start_matches("toy.") {
        "add" => "+",
        "sub" | "neg" => "-",
        "mul" => "*",
        "div" => "/",
        "less" => "<",
        "less_equal" => "<=",
        "greater" => ">",
        "greater_equal" => ">=",
        "equal" => "==",
        "not_equal" => "!=",
        "and" => "&",
        "or" => "|",
        name => name,
    }
}

/// `%0, %1 : T, U`
const TYPED_OPERANDS: Directive = Directive {
    parse: |parser, draft| parser.typed_operands(draft),
    print: |printer, op| _ = printer.typed_values(printer.ir.operands(op)),
};

pub fn verify_option(ir: &Ir, op: Op) -> Verdict {
    let max = ir.def(op).operands.len() + 1;
    if ir.operands(op).len() > max {
        let message = format!("`{}` takes at most {}", ir.name(op), counted(max, "operand"));
        return Err(ir.error(op, message));
    }
    verify_shapes(ir, op)
}

fn broadcast_operands(ir: &Ir, op: Op, shapes: &Operands) -> Result<Shape, Mismatch> {
    let combine = |left: &[u64], right: &[u64]| {
        broadcast(left, right).ok_or_else(|| no_broadcast(spelling(ir.def(op)), left, right))
    };
    shapes[2..].iter().try_fold(combine(shapes[0], shapes[1])?, |shape, next| combine(&shape, next))
}

fn no_broadcast(name: &str, left: &[u64], right: &[u64]) -> Mismatch {
    let help = match (left, right) {
        ([_, columns], [rows, _]) if name == "*" && columns == rows => {
            "`*` is element-wise; the matrix product is `@`".to_owned()
        }
        _ if left.iter().eq(right.iter().rev()) => {
            format!("`{name}` is element-wise; the shapes would fit if one side were transposed")
        }
        _ => format!(
            "`{name}` is element-wise: from the last, dimensions must be equal, or one of them 1"
        ),
    };
    let (left, right) = (spell_shape(left), spell_shape(right));
    Mismatch::new(format!("`{name}` cannot combine shape {left} with shape {right}")).help(help)
}

fn parse_binary_types(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    if parser.at("(") {
        return parser.op_type(draft);
    }
    let ty = parser.ty()?;
    draft.type_other_operands(ty);
    draft.add_result(ty);
    Ok(())
}

fn print_binary_types(printer: &mut Printer, op: Op) {
    let result = printer.ir.result_type(op);
    if printer.ir.operand_types(op).all(|ty| ty == result) {
        printer.ty(result);
    } else {
        printer.function_type_of(op);
    }
}
