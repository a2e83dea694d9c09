//! How loops and branches are written. What a loop carries has the types of its results.
//!
//! ```mlir
//! %r = toy.for %i = %from to %to iter_args(%x = %init) : (T, U, V) -> W { ... }
//! %r = toy.while (%x = %init) : (V) -> W { ... } do (%y) { ... }
//! %r = toy.if %condition : (T) -> W { ... } else { ... }
//! ```

use ir_core::text::{Directive, Draft, Parsed, Parser, Printer, RegionStyle, ValueName};
use ir_core::{Op, Type, Value};
use toy_source::Diagnostic;

pub const FOR: Directive = Directive {
    parse: |parser, draft| {
        let counter = parser.value_name()?;
        for before in ["=", "to"] {
            parser.expect(before)?;
            parser.operand(draft)?;
        }
        let names = if parser.eat("iter_args") { parser.initializers(draft)? } else { Vec::new() };
        let types = [vec![parser.ir.tensor_type(&[])], parse_type(parser, draft)?].concat();
        parse_block(parser, draft, [vec![counter], names].concat(), &types)
    },
    print: |printer, op| {
        let ir = printer.ir;
        let mut arguments = arguments(printer, op, 0);
        printer.text(" ").values(arguments.next());
        printer.text(" = ").value(ir.operand(op, 0)).text(" to ").value(ir.operand(op, 1));
        if !ir.results(op).is_empty() {
            printer.text(" iter_args").initializers(arguments.zip(ir.operands(op).skip(2)));
        }
        print_type_and_body(printer, op);
    },
};

pub const WHILE: Directive = Directive {
    parse: |parser, draft| {
        let names = parser.initializers(draft)?;
        let types = parse_type(parser, draft)?;
        parse_block(parser, draft, names, &types)?;
        parser.expect("do")?;
        let names = parser.list("(", ")", Parser::value_name)?;
        parse_block(parser, draft, names, &types)
    },
    print: |printer, op| {
        let ir = printer.ir;
        let (before, after) = (arguments(printer, op, 0), arguments(printer, op, 1));
        printer.text(" ").initializers(before.zip(ir.operands(op)));
        print_type_and_body(printer, op);
        printer.text(" do (").values(after).text(") ").region(ir.regions(op)[1], RegionStyle::Body);
    },
};

pub const IF: Directive = Directive {
    parse: |parser, draft| {
        parser.operand(draft)?;
        parse_type(parser, draft)?;
        parse_block(parser, draft, Vec::new(), &[])?;
        parser.expect("else")?;
        parse_block(parser, draft, Vec::new(), &[])
    },
    print: |printer, op| {
        let ir = printer.ir;
        print_type_and_body(printer.text(" ").value(ir.operand(op, 0)), op);
        printer.text(" else ").region(ir.regions(op)[1], RegionStyle::Body);
    },
};

/// `: (operand types) -> result types`. Gives the latter.
fn parse_type(parser: &mut Parser, draft: &mut Draft) -> Parsed<Vec<Type>> {
    parser.expect(":")?;
    let not_a_function = parser.expected("a function type");
    let ty = parser.ty()?;
    let (operands, results) = parser.ir.signature(ty).ok_or(not_a_function)?;
    draft.operand_types.extend(operands);
    results.iter().for_each(|&ty| draft.add_result(ty));
    Ok(results.to_vec())
}

fn parse_block(
    parser: &mut Parser,
    draft: &mut Draft,
    names: Vec<ValueName>,
    types: &[Type],
) -> Parsed<()> {
    let arguments = parser.arguments(names, types).ok_or_else(|| {
        Diagnostic::error(draft.span, "a loop has a result for each value it carries")
    })?;
    parser.body(draft, arguments).map(drop)
}

fn arguments(printer: &Printer, op: Op, region: usize) -> impl Iterator<Item = Value> + use<> {
    printer.ir.arguments(printer.ir.blocks(printer.ir.regions(op)[region])[0])
}

fn print_type_and_body(printer: &mut Printer, op: Op) {
    let body = printer.ir.regions(op)[0];
    printer.text(" : ").function_type_of(op).text(" ").region(body, RegionStyle::Body);
}
