//! How an op records what stands between `[` and `]`: `[%0, %1:%2, ::%3]`.

use bitflags::bitflags;
use ir_core::text::{Directive, Draft, Parsed, Parser, Printer};
use ir_core::{Attribute, AttributeData, Ir, Op, Property, Type};

/// One [`Form`] for each subscript. Their operands follow the source, in the order of the text.
pub const SUBSCRIPTS: Property = Property::new("subscripts", "an `array<i32>` of forms", |data| {
    let is_form = |&bits: &i64| matches!(bits, 0 | 8..16);
    matches!(data, AttributeData::Integers { values, .. } if values.iter().all(is_form))
});

pub const SYNTAX: Directive = Directive { parse, print };

bitflags! {
    /// Which parts of a slice are written. An index has none of these flags.
    #[derive(Clone, Copy)]
    pub struct Form: i64 {
        const START = 1;
        const STOP = 2;
        const STEP = 4;
        const SLICE = 8;
    }
}

impl Form {
    pub const BOUNDS: [Form; 3] = [Form::START, Form::STOP, Form::STEP];

    pub fn attribute(ir: &mut Ir, forms: impl IntoIterator<Item = Form>) -> Attribute {
        let values = forms.into_iter().map(|form| form.bits()).collect();
        ir.intern_attribute(AttributeData::Integers { element: Type::I32, values })
    }

    pub fn all_of(ir: &Ir, op: Op) -> impl ExactSizeIterator<Item = Form> {
        let forms = ir.property(op, SUBSCRIPTS.name).and_then(|forms| ir.as_integers(forms));
        forms.unwrap_or_default().iter().map(|&bits| Form::from_bits_retain(bits))
    }

    pub fn operand_count(self) -> usize {
        if self.is_empty() { 1 } else { self.bits().count_ones() as usize - 1 }
    }
}

fn parse(parser: &mut Parser, draft: &mut Draft) -> Parsed<()> {
    let forms = parser.list("[", "]", |parser| {
        let mut form = Form::empty();
        for bound in Form::BOUNDS {
            if parser.at("%") {
                parser.operand(draft)?;
                form |= bound;
            }
            if bound.contains(Form::STEP) || !parser.eat(":") {
                break;
            }
            form |= Form::SLICE;
        }
        match form {
            _ if form.is_empty() => Err(parser.expected("a value or `:`")),
            _ if form.contains(Form::SLICE) => Ok(form),
            _ => Ok(Form::empty()),
        }
    })?;
    draft.set(SUBSCRIPTS.name, Form::attribute(parser.ir, forms));
    Ok(())
}

fn print(printer: &mut Printer, op: Op) {
    let ir = printer.ir;
    let mut operands = ir.operands(op).skip(1);
    printer.text("[").list(Form::all_of(ir, op), |printer, form| {
        let mut part = |before, is_given: bool| {
            printer.text(before).values(is_given.then(|| operands.next()).flatten());
        };
        part("", form.is_empty() || form.contains(Form::START));
        if form.contains(Form::SLICE) {
            part(":", form.contains(Form::STOP));
        }
        if form.contains(Form::STEP) {
            part(":", true);
        }
    });
    printer.text("]");
}
