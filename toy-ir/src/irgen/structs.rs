//! Struct definitions. They may come in any order, but none may contain itself.

use std::cell::RefCell;

use ir_core::{Dependencies, Ir, Type};
use rustc_hash::FxHashMap;
use toy_ast::ast::{self, Declared, Name};
use toy_source::wording::{counted, did_you_mean, grouped};
use toy_source::{Diagnostic, Problems, Span, limits};

use super::kind::Kind;
use super::names::{Excused, index_names};
use crate::dialect::{field_types, struct_type};

pub const PARAMETER_HELP: &str = "a parameter is a tensor unless it has a type: `def f(Pair p)`";

pub struct Structs<'a> {
    definitions: Vec<Definition<'a>>,
    names: FxHashMap<&'a str, usize>,
    excused: &'a Excused<'a>,
    /// Of the struct types that have been measured.
    sizes: RefCell<FxHashMap<Type, Size>>,
}

struct Definition<'a> {
    syntax: &'a ast::Struct<'a>,
    field_names: FxHashMap<&'a str, usize>,
    layout: Option<Layout>,
}

struct Layout {
    ty: Type,
    fields: Vec<Kind>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    depth: usize,
    tensors: usize,
}

impl<'a> Structs<'a> {
    pub fn declare(
        ir: &mut Ir,
        program: &'a ast::Module<'a>,
        excused: &'a Excused<'a>,
        problems: &mut Problems,
    ) -> Self {
        let names = index_names("struct", program.structs().map(|s| s.name), problems);
        let mut dependencies = Dependencies::among(program.structs().count());
        let mut definitions = Vec::new();
        for (outer, syntax) in program.structs().enumerate() {
            for field in &syntax.fields {
                if let Declared::Struct(name) = field.declared
                    && let Some(&inner) = names.get(name.text)
                {
                    dependencies.add(outer, inner, field.span);
                }
            }
            let field_names = index_names("field", syntax.fields.iter().map(|f| f.name), problems);
            definitions.push(Definition { syntax, field_names, layout: None });
        }

        let (order, cycles) = dependencies.order();
        let name = |index: usize| definitions[index].syntax.name.text;
        let help = "a struct holds its fields in full, so this one would never end";
        problems.extend(cycles.iter().map(|cycle| cycle.error("contains", name).help(help)));

        let mut structs = Structs { definitions, names, excused, sizes: RefCell::default() };
        for index in order {
            structs.definitions[index].layout = structs.lay_out(ir, index, problems);
        }
        structs
    }

    pub fn kind(&self, name: Name, problems: &mut Problems) -> Option<Kind> {
        let Some(&index) = self.names.get(name.text) else {
            if !problems.is_full() && !self.excused.contains(name.text) {
                let near = did_you_mean(name.text, self.names.keys().copied().chain(["var"]));
                let message = format!("there is no struct named `{}`", name.text);
                let help = "a tensor needs no type: write `var a = 1;` or `def f(a, b)`";
                problems.push(Diagnostic::error(name.span, message).maybe_help(near).help(help));
            }
            return None;
        };
        Some(Kind { ty: self.definitions[index].layout.as_ref()?.ty, definition: Some(index) })
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// The index and kind of a field of the struct `definition`.
    pub fn find_field(&self, definition: usize, name: &str) -> Option<(usize, Kind)> {
        let Definition { field_names, layout, .. } = &self.definitions[definition];
        let index = *field_names.get(name)?;
        Some((index, layout.as_ref()?.fields[index]))
    }

    pub fn no_field(&self, definition: usize, name: Name) -> Diagnostic {
        let syntax = self.definitions[definition].syntax;
        let fields = syntax.fields.iter().map(|field| field.name.text);
        let message = format!("the struct `{}` has no field `{}`", syntax.name.text, name.text);
        Diagnostic::error(name.span, message)
            .label(syntax.name.span, "defined here")
            .maybe_help(did_you_mean(name.text, fields.clone()))
            .help(format!("its fields are `{}`", itertools::join(fields, "`, `")))
    }

    /// "a tensor", "a `Pair` struct" or "a struct".
    pub fn describe(&self, ir: &Ir, kind: Kind) -> String {
        match kind.definition {
            Some(index) => format!("a `{}` struct", self.definitions[index].syntax.name.text),
            None if field_types(ir, kind.ty).is_some() => "a struct".to_owned(),
            None => "a tensor".to_owned(),
        }
    }

    /// Checks that the value at `span`, which is a `found`, can serve as a `wanted`.
    pub fn check(&self, ir: &Ir, wanted: Kind, found: Kind, span: Span) -> Result<(), Diagnostic> {
        let are_tensors = [wanted, found].iter().all(|kind| field_types(ir, kind.ty).is_none());
        if are_tensors || wanted.ty == found.ty {
            return Ok(());
        }
        let (Some(index), Some(given)) = (wanted.definition, field_types(ir, found.ty)) else {
            let (wanted, found) = (self.describe(ir, wanted), self.describe(ir, found));
            let other = if wanted == found { " with other fields" } else { "" };
            return Err(Diagnostic::error(
                span,
                format!("expected {wanted}, found {found}{other}"),
            ));
        };
        let Definition { syntax, layout, .. } = &self.definitions[index];
        let name = syntax.name.text;
        let fields = layout.iter().flat_map(|layout| &layout.fields);
        if given.len() != syntax.fields.len() {
            let has = counted(syntax.fields.len(), "field");
            let given = given.len();
            let message = format!("`{name}` has {has}, but the struct given for it has {given}");
            return Err(Diagnostic::error(span, message).label(syntax.name.span, "defined here"));
        }
        fields.zip(given).zip(&syntax.fields).try_for_each(|((&wanted, ty), field)| {
            self.check(ir, wanted, Kind { ty, definition: None }, span).map_err(|error| {
                let text = format!("for the field `{}` of `{name}`", field.name.text);
                if error.labels.is_empty() { error.label(field.span, text) } else { error }
            })
        })
    }

    /// The structs that this one contains have been laid out already, if they can be.
    fn lay_out(&self, ir: &mut Ir, index: usize, problems: &mut Problems) -> Option<Layout> {
        let syntax = self.definitions[index].syntax;
        let fields: Vec<_> = syntax.fields.iter().map(|f| self.field_kind(f, problems)).collect();
        let fields: Vec<Kind> = fields.into_iter().collect::<Option<_>>()?;

        let ty = struct_type(ir, fields.iter().map(|field| field.ty));
        let Name { text, span } = syntax.name;
        let checked = self.check_size(ir, ty, &format!("`{text}`"), span);
        checked.map(|()| Layout { ty, fields }).map_err(|error| problems.push(error)).ok()
    }

    /// Holds the struct type `ty`, which messages call `what`, to the limits.
    pub fn check_size(&self, ir: &Ir, ty: Type, what: &str, span: Span) -> Result<(), Diagnostic> {
        let Size { depth, tensors } = self.size(ir, ty);
        let message = if depth > limits::STRUCT_NESTING {
            let limit = limits::STRUCT_NESTING;
            format!("the nesting of structs is deeper than the limit of {limit} levels")
        } else if tensors > limits::STRUCT_TENSORS {
            let limit = grouped(limits::STRUCT_TENSORS as u64);
            format!("{what} holds more than the limit of {limit} tensors in all")
        } else {
            return Ok(());
        };
        Err(Diagnostic::error(span, message))
    }

    fn size(&self, ir: &Ir, ty: Type) -> Size {
        let Some(fields) = field_types(ir, ty) else { return Size { depth: 0, tensors: 1 } };
        if let Some(&size) = self.sizes.borrow().get(&ty) {
            return size;
        }
        let size =
            fields.map(|field| self.size(ir, field)).fold(Size::default(), |size, field| Size {
                depth: size.depth.max(field.depth + 1),
                tensors: size.tensors.saturating_add(field.tensors),
            });
        self.sizes.borrow_mut().insert(ty, size);
        size
    }

    fn field_kind(&self, field: &ast::Binding, problems: &mut Problems) -> Option<Kind> {
        match field.declared {
            Declared::Nothing => Some(Kind::TENSOR),
            Declared::Struct(name) => self.kind(name, problems),
            Declared::Broken => None,
            Declared::Shape(_) => {
                let message = format!("the field `{}` cannot have a shape", field.name.text);
                let help = "a field takes the shape of the value that it is given";
                problems.push(Diagnostic::error(field.span, message).help(help));
                None
            }
        }
    }
}
