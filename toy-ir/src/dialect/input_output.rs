//! The ops that reach outside the program. They outlive the lowering to loops, so they take buffers
//! as well as tensors.

use ir_core::text::Piece::{self, Attributes, Custom, Operand, OperandType, ResultType, Text};
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{
    Attribute, AttributeData, Constraint, Ir, NewOp, Op, OpDef, OpView, Property, Traits, Type,
    Value, Verdict,
};

use super::constant::verify_limits;
use crate::files::NarrowFloat;

pub static PRINT: OpDef = OpDef {
    summary: "prints a tensor",
    traits: Traits::OUTPUTS,
    operands: &[NUMBERS],
    syntax: Some(&[Text(" "), Operand(0), Attributes, Text(" : "), OperandType(0)]),
    ..OpDef::named("toy.print")
};

/// Its `items` are the texts, with a `unit` in the place of each operand.
pub static PRINT_LINE: OpDef = OpDef {
    summary: "prints texts and elements on one line, with spaces between them",
    traits: Traits::OUTPUTS,
    more_operands: Some(NUMBERS),
    properties: &[Property::array("items")],
    syntax: Some(&[Text(" "), Custom(Directive { parse: parse_items, print: print_items })]),
    verify: Some(verify_items),
    ..OpDef::named("toy.print_line")
};

/// If its type has no shape, shape inference reads one from the file. As a buffer it is constant,
/// and `memref.dealloc` releases it.
pub static LOAD: OpDef = OpDef {
    summary: "the array in a .npy file, or the tensor `name` of an archive",
    traits: Traits::READS,
    results: &[Constraint {
        description: "a tensor or a memref of f64, f32, f16 or bf16",
        accepts: |ir, ty| {
            let is_float = |element| element == Type::F64 || NarrowFloat::of(ir, element).is_some();
            ir.element_type(ty).is_some_and(is_float)
        },
    }],
    properties: &[PATH, NAME, PARAMETER, STORED],
    syntax: Some(&[Text(" "), Piece::Property(PATH.name), Attributes, Text(" : "), ResultType]),
    verify: Some(|ir, op| {
        let stored = ir.type_property(op, STORED.name);
        let is_narrow = stored.is_none_or(|ty| NarrowFloat::of(ir, ty).is_some());
        ir.require(op, is_narrow, "`stored` must be f32, f16 or bf16")?;
        verify_limits(ir, op, ir.result_type(op))
    }),
    ..OpDef::named("toy.load")
};

pub static SAVE: OpDef = OpDef {
    summary: "replaces a .npy file with a tensor",
    traits: Traits::OUTPUTS,
    operands: &[NUMBERS],
    properties: &[PATH],
    syntax: Some(&[
        Text(" "),
        Operand(0),
        Text(" to "),
        Piece::Property(PATH.name),
        Attributes,
        Text(" : "),
        OperandType(0),
    ]),
    ..OpDef::named("toy.save")
};

pub const PATH: Property = Property::new("path", "the path of a file", is_name);
/// A `*` in it stacks the tensors that have 0, 1, 2 and so on in its place.
pub const NAME: Property = Property::new("name", "the name of a tensor", is_name).in_dictionary();
/// The parameter of `main` by which an executable may be given another file.
pub const PARAMETER: Property = Property::new("parameter", "a name", is_name).in_dictionary();
/// The type of the numbers in an archive, if they are narrower floats.
pub const STORED: Property = Property::ty("stored").in_dictionary();

const NUMBERS: Constraint = Constraint {
    description: "a tensor or a memref of f64",
    accepts: |ir, ty| ir.element_type(ty) == Some(Type::F64),
};

pub struct PrintLine {
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub enum Item {
    /// It holds no NUL, and may be empty.
    Text(String),
    Value(Value),
}

impl PrintLine {
    pub fn op(&self, ir: &mut Ir) -> NewOp {
        let mut op = NewOp::new(&PRINT_LINE);
        let mut items = Vec::new();
        for item in &self.items {
            match item {
                Item::Text(text) => items.push(ir.string_attribute(text)),
                Item::Value(value) => {
                    items.push(Attribute::UNIT);
                    op = op.operands([*value]);
                }
            }
        }
        op.property("items", ir.array_attribute(items))
    }
}

impl OpView for PrintLine {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let items = ir.as_array(ir.is(op, &PRINT_LINE).then(|| ir.property(op, "items"))??)?;
        let mut operands = ir.operands(op);
        let item = |&item: &Attribute| match ir.attribute_data(item) {
            AttributeData::String(text) if !text.contains('\0') => {
                Some(Item::Text(text.to_string()))
            }
            AttributeData::Unit => operands.next().map(Item::Value),
            _ => None,
        };
        let items = items.iter().map(item).collect::<Option<_>>()?;
        operands.next().is_none().then_some(PrintLine { items })
    }
}

pub fn accesses_file(ir: &Ir, op: Op) -> bool {
    ir.is(op, &LOAD) || ir.is(op, &SAVE)
}

/// The file of a `toy.load` or a `toy.save`.
pub fn path(ir: &Ir, op: Op) -> &str {
    ir.text_property(op, PATH.name).unwrap_or_default()
}

fn is_name(data: &AttributeData) -> bool {
    matches!(data, AttributeData::String(text) if !text.is_empty() && !text.contains('\0'))
}

fn verify_items(ir: &Ir, op: Op) -> Verdict {
    let is_valid = ir.view(op).is_some_and(|PrintLine { items }| !items.is_empty());
    ir.require(op, is_valid, "the `items` must be texts without NUL, and a `unit` for each operand")
}

/// `"loss", %0 : tensor<f64>`
fn parse_items(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let items = parser.separated(|parser| match parser.at("%") {
        true => parser.operand(draft).map(|()| Attribute::UNIT),
        false => parser.string().map(|text| parser.ir.string_attribute(&text)),
    })?;
    draft.set("items", parser.ir.array_attribute(items));
    parser.attributes(draft)?;
    if !draft.operands.is_empty() {
        parser.expect(":")?;
        draft.operand_types.extend(parser.separated(Parser::ty)?);
    }
    Ok(())
}

fn print_items(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let Some(PrintLine { items }) = ir.view(op) else { return };
    printer.list(items, |printer, item| match item {
        Item::Text(text) => _ = printer.string(&text),
        Item::Value(value) => _ = printer.value(value),
    });
    printer.attributes(op, " ");
    if ir.operands(op).len() > 0 {
        printer.text(" : ").types(ir.operand_types(op));
    }
}
