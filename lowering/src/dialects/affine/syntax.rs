//! The custom forms of the affine ops.

use ir_core::text::{Argument, Directive, Draft, Parsed, Parser, Printer, RegionStyle, ValueName};
use ir_core::{AffineExpr, AffineMap, Builder, NewOp, Op, Place, Type};
use toy_source::Diagnostic;

use super::{Applied, BOUNDS, Element, For, YIELD};
use crate::dialects::forms::parse_accessed_type;

/// `%i = 0 to min #map(%j)[%n] step 2 { ... }`
pub const FOR: Directive = Directive { parse: parse_for, print: print_for };

/// `%buffer[%i + 1, symbol(%n)] : memref<...>`
pub const ELEMENT: Directive = Directive { parse: parse_element, print: print_element };

/// `#map(%i)[%n]`
pub const APPLICATION: Directive = Directive {
    parse: |parser, draft| {
        draft.add_result(Type::INDEX);
        parse_application(parser, draft, "map")
    },
    print: |printer, op| {
        printer.ir.view(op).iter().for_each(|applied| print_application(printer, applied))
    },
};

fn parse_application(parser: &mut Parser, draft: &mut Draft, property: &'static str) -> Parsed<()> {
    draft.set(property, parser.attribute()?);
    parser.list("(", ")", |parser| parser.operand(draft))?;
    if parser.at("[") {
        parser.list("[", "]", |parser| parser.operand(draft))?;
    }
    draft.type_other_operands(Type::INDEX);
    Ok(())
}

fn print_application(printer: &mut Printer, Applied { map, operands }: &Applied) {
    let (dimensions, symbols) = operands.split_at(map.dimensions);
    printer.display(map).text("(").values(dimensions.iter().copied()).text(")");
    if !symbols.is_empty() {
        printer.text("[").values(symbols.iter().copied()).text("]");
    }
}

fn parse_for(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let name = parser.value_name()?;
    let location = parser.trailing_location(name.span)?;
    for (keyword, extreme, property) in [("=", "max", BOUNDS[0]), ("to", "min", BOUNDS[1])] {
        parser.expect(keyword)?;
        if parser.eat(extreme) || parser.at("#") || parser.at("affine_map") {
            parse_application(parser, draft, property)?;
            continue;
        }
        let map = if parser.at("%") {
            parser.operand(draft)?;
            AffineMap { dimensions: 0, symbols: 1, results: [AffineExpr::Variable(0)].into() }
        } else {
            AffineMap::constant(parser.integer()?)
        };
        draft.set(property, parser.ir.affine_map_attribute(map));
    }
    draft.type_other_operands(Type::INDEX);
    let step = if parser.eat("step") { parser.integer()? } else { 1 };
    draft.set("step", parser.ir.integer_attribute(step, Type::INDEX));
    let body = parser.body(draft, vec![Argument { name, ty: Type::INDEX, location }])?;
    if parser.ir.last_op(body).is_none_or(|last| parser.ir.name(last) != YIELD.name) {
        Builder::new(parser.ir, Place::End(body), location).insert(NewOp::new(&YIELD));
    }
    Ok(())
}

fn print_for(printer: &mut Printer, op: Op) {
    let Some(For { lower, upper, step, counter, .. }) = printer.ir.view(op) else { return };
    printer.text(" ").value(counter);
    for (keyword, extreme, bound) in [(" = ", "max ", lower), (" to ", "min ", upper)] {
        printer.text(keyword);
        match (&bound.map.results[..], bound.map.dimensions, &bound.operands[..]) {
            ([AffineExpr::Constant(constant)], _, []) => _ = printer.display(constant),
            ([AffineExpr::Variable(_)], 0, &[symbol]) => _ = printer.value(symbol),
            ([_], ..) => print_application(printer, &bound),
            _ => print_application(printer.text(extreme), &bound),
        }
    }
    if step != 1 {
        printer.text(" step ").display(step);
    }
    let region = printer.ir.regions(op)[0];
    printer.text(" ").region(region, RegionStyle::BodyWithoutTerminator);
}

fn parse_element(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    parser.operand(draft)?;
    // Each mention of a value, and whether it is as a symbol.
    let mut mentions: Vec<(ValueName, bool)> = Vec::new();
    let subscripts = parser.list("[", "]", |parser| {
        let span = parser.here();
        let subscript = parser.affine_expression(&mut |parser| {
            let is_symbol = parser.eat("symbol");
            parser.expect(if is_symbol { "(" } else { "" })?;
            mentions.push((parser.value_name()?, is_symbol));
            parser.expect(if is_symbol { ")" } else { "" }).map(|()| mentions.len() - 1)
        })?;
        subscript.ok_or_else(|| Diagnostic::error(span, "this subscript is too long"))
    })?;
    let (symbols, dimensions): (Vec<usize>, Vec<usize>) =
        (0..mentions.len()).partition(|&each| mentions[each].1);
    let mut positions = vec![0; mentions.len()];
    for (position, &mention) in dimensions.iter().chain(&symbols).enumerate() {
        positions[mention] = position;
        draft.operands.push(mentions[mention].0);
    }
    let results = subscripts
        .iter()
        .map(|subscript| subscript.renumbered(&|mention| positions[mention]))
        .collect();
    let map = AffineMap { dimensions: dimensions.len(), symbols: symbols.len(), results };
    draft.set("map", parser.ir.affine_map_attribute(map));
    parse_accessed_type(parser, draft)
}

fn print_element(printer: &mut Printer, op: Op) {
    let Some(Element { memref, subscripts: Applied { map, operands } }) = printer.ir.view(op)
    else {
        return;
    };
    printer.value(memref).text("[").list(&map.results, |printer, subscript| {
        let mut text = String::new();
        subscript.write(&mut text, &|out, position| {
            let is_symbol = position >= map.dimensions;
            out.push_str(if is_symbol { "symbol(" } else { "" });
            printer.spell_value(out, operands[position]);
            out.extend(is_symbol.then_some(')'));
        });
        printer.text(&text);
    });
    let ty = printer.ir.type_of(memref);
    printer.text("]").attributes(op, " ").text(" : ").ty(ty);
}
