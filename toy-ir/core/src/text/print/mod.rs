//! IR to text, laid out as MLIR lays it out.

mod attribute;
mod dense;
mod float;
mod location;
mod names;
mod op;
mod types;
mod users;

use std::cell::Cell;
use std::fmt::{self, Write as _};
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use toy_source::Source;

pub use self::op::RegionStyle;
use super::Spellings;
use crate::builtin::Module;
use crate::{Attribute, Ir, Op, Type};

#[derive(Clone, Copy, Default)]
pub struct PrintOptions {
    /// `"toy.add"(%0, %1) : ...` in place of each op's custom form.
    pub generic: bool,
    /// The same, only for the ops of this dialect.
    pub generic_dialect: Option<&'static str>,
    pub locations: bool,
    /// `a.toy:1:2` in place of `loc("a.toy":1:2)`. It cannot be read back.
    pub pretty_locations: bool,
    /// Writes out the input's aliases where they are used, and leaves out its resources.
    pub local_scope: bool,
    /// Comments that say which ops use each value.
    pub value_users: bool,
    /// No two values have the same name, even in different regions.
    pub unique_names: bool,
    /// `{...}` in place of each region.
    pub skip_regions: bool,
    /// A constant with more elements than this is left out, unless they are all the same.
    pub max_shown_elements: Option<u64>,
    /// A constant with more elements than this is written as a hex string. By default, 100.
    pub max_decimal_elements: Option<u64>,
}

/// `module` must be verified, and have come from `source`.
pub fn print_module(
    module: &Module,
    source: &Source,
    options: PrintOptions,
    sink: &mut dyn Write,
) -> io::Result<()> {
    print_module_tracking(module, source, options, sink, None)
}

/// Whenever `sink` is written to, `current_op` holds the op that the text belongs to.
pub fn print_module_tracking(
    module: &Module,
    source: &Source,
    options: PrintOptions,
    sink: &mut dyn Write,
    current_op: Option<&Cell<Option<Op>>>,
) -> io::Result<()> {
    let mut printer = Printer { current_op, ..Printer::for_ops(module, options) };
    printer.source = options.locations.then_some(source);
    printer.spellings = Some(&module.spellings);
    printer.sink = Some(sink);
    if !options.local_scope || module.spellings.has_inner_aliases {
        printer.text(&module.aliases);
    }
    printer.op_line(module.op);
    printer.text(if options.local_scope { "" } else { &module.metadata }).flush();
    printer.failure.map_or(Ok(()), Err)
}

/// One op on one line, for a message. It is in the generic form, so it need not be valid.
pub fn spell_op(module: &Module, op: Op) -> String {
    let brief = PrintOptions { max_shown_elements: Some(16), ..PrintOptions::default() };
    let mut printer =
        Printer::for_ops(module, PrintOptions { generic: true, skip_regions: true, ..brief });
    printer.op_line(op);
    printer.buffer.trim_end().to_owned()
}

pub struct Printer<'a> {
    pub ir: &'a Ir,
    /// Text that has not gone to `sink` yet.
    buffer: String,
    sink: Option<&'a mut dyn Write>,
    current_op: Option<&'a Cell<Option<Op>>>,
    failure: Option<io::Error>,
    options: PrintOptions,
    /// Present if locations are printed.
    source: Option<&'a Source>,
    /// Absent in messages, which spell everything out.
    spellings: Option<&'a Spellings>,
    names: names::Names,
    indent: usize,
    default_dialect: Option<&'static str>,
    /// Spelling is slow next to copying, and the same types and numbers come again and again.
    spelled_types: FxHashMap<Type, Box<str>>,
    spelled_floats: FxHashMap<u64, Box<str>>,
}

impl Ir {
    pub fn spell_type(&self, ty: Type) -> String {
        std::mem::take(&mut Printer::new(self).ty(ty).buffer)
    }

    pub fn spell_attribute(&self, attribute: Attribute) -> String {
        std::mem::take(&mut Printer::new(self).attribute(attribute).buffer)
    }
}

impl<'a> Printer<'a> {
    fn new(ir: &'a Ir) -> Self {
        Printer {
            ir,
            buffer: String::new(),
            sink: None,
            current_op: None,
            failure: None,
            options: PrintOptions::default(),
            source: None,
            spellings: None,
            names: names::Names::default(),
            indent: 0,
            default_dialect: Some("builtin"),
            spelled_types: FxHashMap::default(),
            spelled_floats: FxHashMap::default(),
        }
    }

    fn for_ops(module: &'a Module, options: PrintOptions) -> Self {
        let names = names::Names::assign(&module.ir, module.op, options);
        Printer { options, names, ..Printer::new(&module.ir) }
    }

    /// What the input's aliases stand for, unless they are to be written out.
    fn aliases(&self) -> Option<&'a Spellings> {
        self.spellings.filter(|_| !self.options.local_scope)
    }

    pub fn text(&mut self, text: &str) -> &mut Self {
        self.buffer.push_str(text);
        self
    }

    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        write!(self.buffer, "{value}").expect("writing to a string cannot fail");
        self
    }

    /// Prints each item, with commas between.
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            self.text(if index == 0 { "" } else { ", " });
            print(self, item);
        }
        self
    }

    fn turn_to(&mut self, op: Option<Op>) {
        if let Some(current_op) = self.current_op {
            self.flush();
            current_op.set(op);
        }
    }

    fn end_line(&mut self) {
        self.text("\n").flush_if_full();
    }

    fn flush_if_full(&mut self) {
        const FULL: usize = 1 << 16;
        if self.buffer.len() >= FULL && self.sink.is_some() {
            self.flush();
        }
    }

    fn flush(&mut self) {
        if let (Some(sink), None) = (&mut self.sink, &self.failure) {
            self.failure = sink.write_all(self.buffer.as_bytes()).err();
        }
        self.buffer.clear();
    }
}
