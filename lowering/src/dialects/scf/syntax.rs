//! The custom forms of the scf ops.

use ir_core::text::{Argument, Directive, Draft, Parsed, Parser, Printer, RegionStyle, ValueName};
use ir_core::{Block, Builder, Location, NewOp, Op, Place, Type};
use toy_source::Diagnostic;

use super::{For, PARALLEL, terminator_of};

/// `%i = %a to %b step %c iter_args(%x = %first) -> (T) { ... }`. A parallel loop has parentheses
/// around each of the first four.
pub const FOR: Directive = Directive { parse: parse_for, print: print_for };

/// `(%x = %first) : (T) -> T { ... } do { ... }`
pub const WHILE: Directive = Directive { parse: parse_while, print: print_while };

/// `-> (T) { ... } else { ... }`
pub const IF: Directive = Directive { parse: parse_if, print: print_if };

/// `%a, %b : T, U`, after the condition.
pub const FORWARDED: Directive = Directive {
    parse: |parser, draft| if parser.at("%") { parser.typed_operands(draft) } else { Ok(()) },
    print: |printer, op| {
        if printer.ir.operands(op).len() > 1 {
            let ir = printer.ir;
            printer.text(" ").typed_values(ir.operands(op).skip(1));
        }
    },
};

fn parse_for(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let (open, close) = if *draft.def() == PARALLEL { ("(", ")") } else { ("", "") };
    parser.expect(open)?;
    let mut names = vec![parser.value_name()?];
    for keyword in ["=", "to", "step"] {
        [close, keyword, open].iter().try_for_each(|text| parser.expect(text))?;
        parser.operand(draft)?;
    }
    parser.expect(close)?;
    draft.type_other_operands(Type::INDEX);
    if parser.eat("iter_args") {
        names.extend(parser.initializers(draft)?);
    }
    let carried = parser.arrow_results(draft)?;
    draft.operand_types.extend(&carried);
    let arguments = arguments(parser, draft, names, &[&[Type::INDEX], &carried[..]].concat())?;
    parse_body(parser, draft, arguments)
}

fn print_for(printer: &mut Printer, op: Op) {
    let Some(For { bounds, counter, body }) = printer.ir.view(op) else { return };
    let (open, close) = if printer.ir.is(op, &PARALLEL) { ("(", ")") } else { ("", "") };
    for (keyword, value) in
        [" ", " = ", " to ", " step "].into_iter().zip([counter].into_iter().chain(bounds))
    {
        printer.text(keyword).text(open).value(value).text(close);
    }
    print_assignments(printer, " iter_args", op, body);
    print_results(printer, op);
    print_body(printer, op, 0);
}

fn parse_while(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let names = if parser.at("(") { parser.initializers(draft)? } else { Vec::new() };
    parser.expect(":")?;
    parser.op_type(draft)?;
    let arguments = arguments(parser, draft, names, &draft.operand_types)?;
    parser.body(draft, arguments)?;
    parser.expect("do")?;
    parser.body(draft, Vec::new())?;
    parser.attributes_with_keyword(draft)
}

fn print_while(printer: &mut Printer, op: Op) {
    let (Some(before), regions) = (printer.ir.body(op), printer.ir.regions(op)) else { return };
    print_assignments(printer, " ", op, before);
    printer.text(" : ").function_type_of(op).text(" ").region(regions[0], RegionStyle::Body);
    printer.text(" do ").region(regions[1], RegionStyle::Generic);
    printer.attributes(op, " attributes ");
}

fn parse_if(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.arrow_results(draft)?;
    parse_body(parser, draft, Vec::new())?;
    if parser.eat("else") {
        return parse_body(parser, draft, Vec::new());
    }
    draft.add_region(parser.ir.new_region());
    Ok(())
}

fn print_if(printer: &mut Printer, op: Op) {
    print_results(printer, op);
    print_body(printer, op, 0);
    if !printer.ir.blocks(printer.ir.regions(op)[1]).is_empty() {
        print_body(printer.text(" else"), op, 1);
    }
}

fn print_assignments(printer: &mut Printer, opening: &str, op: Op, block: Block) {
    let ir = printer.ir;
    let first = ir.operands(op).skip(ir.def(op).operands.len());
    let arguments = ir.arguments(block).skip(ir.arguments(block).len() - first.len());
    if first.len() > 0 {
        printer.text(opening).initializers(arguments.zip(first));
    }
}

fn print_results(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    if !ir.results(op).is_empty() {
        printer.text(" -> (").types(ir.result_types(op)).text(")");
    }
}

fn arguments(
    parser: &mut Parser,
    draft: &Draft,
    names: Vec<ValueName>,
    types: &[Type],
) -> Parsed<Vec<Argument>> {
    parser.arguments(names, types).ok_or_else(|| {
        Diagnostic::error(draft.span, "this needs one type for each value that it carries")
    })
}

/// A terminator without operands goes without saying.
fn parse_body(parser: &mut Parser, draft: &mut Draft, arguments: Vec<Argument>) -> Parsed<()> {
    let (block, terminator) = (parser.body(draft, arguments)?, terminator_of(draft.def()));
    if parser.ir.last_op(block).is_none_or(|last| parser.ir.name(last) != terminator.name) {
        Builder::new(parser.ir, Place::End(block), Location::UNKNOWN)
            .insert(NewOp::new(terminator));
    }
    Ok(())
}

fn print_body(printer: &mut Printer, op: Op, index: usize) {
    let ir = printer.ir;
    let style = if ir.results(op).is_empty() {
        RegionStyle::BodyWithoutTerminator
    } else {
        RegionStyle::Body
    };
    printer.text(" ").region(ir.regions(op)[index], style);
}
