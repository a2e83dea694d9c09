//! Dialect types and attributes that are declared as data: enums and records. Their parsing,
//! printing and errors follow from the declaration.

use itertools::Itertools;
use toy_source::wording::did_you_mean;
use toy_source::{Diagnostic, Span};

use crate::text::{Parsed, Parser, Printer};
use crate::{Ir, Parameter};

/// Makes a [`ParametricDef`](crate::ParametricDef) from its name and its [`Form`].
///
/// ```
/// use ir_core::text::{ParseOptions, parse_module};
/// use ir_core::{Dialect, Field, Form, Parameter, ParametricDef, Source, parametric};
///
/// static PEN: ParametricDef = parametric!("draw.pen", Form::Record(&[
///     ("width", Field::Integer),
///     ("colour", Field::Enum(&["red", "green"])),
/// ]));
/// static DRAW: Dialect = Dialect { attributes: &[&PEN], ..Dialect::named("draw") };
/// static DIALECTS: &[&Dialect] = &[&DRAW];
///
/// let text = "module attributes {draw.with = #draw.pen<colour = red, width = 2>} {}";
/// let options = ParseOptions { dialects: DIALECTS, allow_unregistered: false };
/// let module = parse_module(&Source::decode("input", text.as_bytes()), options).unwrap();
///
/// let pen = module.ir.annotation(module.op, "draw.with").unwrap();
/// assert_eq!(module.ir.spell_attribute(pen), "#draw.pen<width = 2, colour = red>");
/// let parameters = module.ir.attribute_parameters(pen, &PEN);
/// assert!(matches!(parameters, Some([Parameter::Signed(2), Parameter::Keyword("red")])));
/// ```
#[macro_export]
macro_rules! parametric {
    ($name:expr, $form:expr $(,)?) => {{
        const FORM: $crate::Form = $form;
        $crate::ParametricDef {
            name: $name,
            parse: |parser| FORM.parse(parser, $name),
            print: |printer, parameters| FORM.print(printer, parameters),
        }
    }};
}

/// What follows the name. There is one parameter for each field, in the order of the declaration.
#[derive(Clone, Copy)]
pub enum Form {
    /// Nothing at all.
    Bare,
    /// `<value>`
    Single(Field),
    /// `<a = 1, b = 2>`, read in any order.
    Record(&'static [(&'static str, Field)]),
    /// A record that is read only in this order.
    OrderedRecord(&'static [(&'static str, Field)]),
}

#[derive(Clone, Copy)]
pub enum Field {
    /// An i64, as a [`Parameter::Signed`].
    Integer,
    /// A number that is not negative, as a [`Parameter::Integer`].
    Count,
    /// As a [`Parameter::Type`].
    Type,
    /// One of these words, bare or quoted, as a [`Parameter::Keyword`].
    Enum(&'static [&'static str]),
    /// `[a, b]`: any number of these words. [`Parameter::words`] gives them.
    EnumList(&'static [&'static str]),
}

impl Form {
    /// `owner` is the name of the type or the attribute, for errors.
    pub fn parse(self, parser: &mut Parser, owner: &str) -> Parsed<Vec<Parameter>> {
        match self {
            Form::Bare => Ok(Vec::new()),
            Form::Single(field) => {
                parser.expect("<")?;
                let value = field.parse(parser, owner)?;
                parser.expect(">").map(|()| vec![value])
            }
            Form::Record(fields) => parse_record(parser, owner, fields, false),
            Form::OrderedRecord(fields) => parse_record(parser, owner, fields, true),
        }
    }

    pub fn print(self, printer: &mut Printer, parameters: &[Parameter]) {
        match self {
            Form::Bare => return,
            Form::Single(_) => printer.text("<").list(parameters, print_value),
            Form::Record(fields) | Form::OrderedRecord(fields) => {
                printer.text("<").list(fields.iter().zip(parameters), |printer, (field, value)| {
                    print_value(printer.text(field.0).text(" = "), value);
                })
            }
        };
        printer.text(">");
    }
}

impl Field {
    /// `owner` is what the value is of, for errors.
    pub fn parse(self, parser: &mut Parser, owner: &str) -> Parsed<Parameter> {
        match self {
            Field::Integer => parser.integer().map(Parameter::Signed),
            Field::Count => parser.integer().map(Parameter::Integer),
            Field::Type => parser.ty().map(Parameter::Type),
            Field::Enum(words) => {
                choose(parser, owner, "value", words).map(|index| Parameter::Keyword(words[index]))
            }
            Field::EnumList(words) => {
                let items = parser.list("[", "]", |parser| {
                    let index = choose(parser, owner, "value", words)?;
                    Ok(parser.ir.string_attribute(words[index]))
                })?;
                Ok(Parameter::Attribute(parser.ir.array_attribute(items)))
            }
        }
    }
}

impl Parameter {
    /// The words of a [`Field::EnumList`].
    pub fn words<'ir>(&self, ir: &'ir Ir) -> impl Iterator<Item = &'ir str> + use<'ir> {
        let items = match *self {
            Parameter::Attribute(list) => ir.as_array(list),
            _ => None,
        };
        items.into_iter().flatten().filter_map(|&item| ir.as_text(item))
    }
}

fn parse_record(
    parser: &mut Parser,
    owner: &str,
    fields: &[(&str, Field)],
    is_ordered: bool,
) -> Parsed<Vec<Parameter>> {
    let names: Vec<&str> = fields.iter().map(|&(name, _)| name).collect();
    let mut values: Vec<Option<(Parameter, Span)>> = vec![None; fields.len()];
    let opening = parser.here();
    parser.list("<", ">", |parser| {
        let span = parser.here();
        let index = choose(parser, owner, "field", &names)?;
        let (name, field) = fields[index];
        if let Some((_, first)) = values[index] {
            return Err(Diagnostic::redefinition("field", name, span, first));
        }
        if let Some(skipped) = values[..index].iter().position(Option::is_none)
            && is_ordered
        {
            let message = format!("`{owner}` needs its `{}` before its `{name}`", names[skipped]);
            return Err(Diagnostic::error(span, message));
        }
        parser.expect("=")?;
        values[index] = Some((field.parse(parser, name)?, span));
        Ok(())
    })?;
    let missing = |name| Diagnostic::error(opening, format!("`{owner}` lacks its `{name}`"));
    let given = values.into_iter().zip(names);
    given.map(|(value, name)| Ok(value.ok_or_else(|| missing(name))?.0)).collect()
}

/// Reads a word, and gives its place among `choices`.
fn choose(parser: &mut Parser, owner: &str, noun: &str, choices: &[&str]) -> Parsed<usize> {
    let (word, span) = parser.word(&format!("a {noun} of `{owner}`"))?;
    choices.iter().position(|&choice| choice == word).ok_or_else(|| {
        Diagnostic::error(span, format!("`{owner}` has no {noun} `{word}`"))
            .maybe_help(did_you_mean(&word, choices.iter().copied()))
            .help(format!("it has `{}`", choices.iter().format("`, `")))
    })
}

fn print_value(printer: &mut Printer, value: &Parameter) {
    match *value {
        Parameter::Type(ty) => printer.ty(ty),
        Parameter::Integer(count) => printer.display(count),
        Parameter::Signed(integer) => printer.display(integer),
        Parameter::Keyword(word) => printer.name(word),
        Parameter::Attribute(_) => {
            let words = value.words(printer.ir);
            printer.text("[").list(words, |printer, word| _ = printer.name(word)).text("]")
        }
    };
}
