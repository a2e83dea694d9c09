//! A few ops of ONNX, a type, an attribute, a pattern and a pass.

use ir_core::passes::{Pass, Rewriter, Rewritten};
use ir_core::text::Piece::{Attributes, FunctionType, OperandsFrom, Text};
use ir_core::text::Syntax;
use ir_core::{Constraint, Dialect, Field, Form, Op, OpDef, ParametricDef, Traits, parametric};

pub static DIALECT: Dialect = Dialect {
    ops: &[&CONV, &RELU],
    types: &[&SEQUENCE],
    attributes: &[&LAYOUT],
    other_ops: Some(SYNTAX),
    ..Dialect::named("onnx")
};

static SEQUENCE: ParametricDef = parametric!("onnx.Seq", Form::Single(Field::Type));
static LAYOUT: ParametricDef = parametric!("onnx.layout", Form::Single(Field::Enum(LAYOUTS)));
const LAYOUTS: &[&str] = &["NCHW", "NHWC"];

static CONV: OpDef = node("onnx.Conv", &[TENSOR, TENSOR, Constraint::ANY]);
static RELU: OpDef = OpDef { patterns: &[merge_relus], ..node("onnx.Relu", &[TENSOR]) };

const TENSOR: Constraint =
    Constraint { description: "a tensor", accepts: |ir, ty| ir.shaped(ty).is_some() };
const SYNTAX: Syntax =
    &[Text("("), OperandsFrom(0), Text(")"), Attributes, Text(" : "), FunctionType];

const fn node(name: &'static str, operands: &'static [Constraint]) -> OpDef {
    OpDef {
        traits: Traits::PURE,
        operands,
        results: &[TENSOR],
        syntax: Some(SYNTAX),
        ..OpDef::named(name)
    }
}

/// After one `Relu` nothing is negative, so a second changes nothing.
fn merge_relus(rewriter: &mut Rewriter<'_>, op: Op) -> Option<Rewritten> {
    let input = rewriter.operand(op, 0);
    let is_repeated = rewriter.is(rewriter.defining_op(input)?, &RELU);
    let keeps_type = rewriter.type_of(input) == rewriter.result_type(op);
    (is_repeated && keeps_type).then(|| rewriter.replace(op, input))
}

pub static NAME_NODES: Pass = Pass::new("name-nodes", "NameNodes", "names each node", |module| {
    let ir = &mut module.ir;
    let nodes = ir.walk(module.op).filter(|&op| ir.name(op).starts_with("onnx."));
    for (number, node) in nodes.collect::<Vec<_>>().into_iter().enumerate() {
        if !ir.results(node).is_empty() && ir.annotation(node, "onnx_node_name").is_none() {
            let name = ir.string_attribute(&format!("node{number}"));
            ir.annotate(node, "onnx_node_name", name);
        }
    }
    Ok(())
});
