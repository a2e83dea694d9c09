//! How an operation is declared: once, as data.

use std::hash::{Hash, Hasher};

use toy_source::Diagnostic;

use crate::passes::Pattern;
use crate::text::Syntax;
use crate::{AttributeData, Ir, Op, ShapeRule, Type};

/// Declare one as a `static`, never a `const`: its address is its identity.
///
/// ```
/// use ir_core::text::Piece::{Attributes, OperandsFrom, SharedType, Text};
/// use ir_core::text::{ParseOptions, parse_module};
/// use ir_core::{Constraint, Dialect, OpDef, Source, Traits};
///
/// static ADD: OpDef = OpDef {
///     summary: "the sum",
///     traits: Traits::PURE,
///     operands: &[Constraint::F64, Constraint::F64],
///     results: &[Constraint::F64],
///     syntax: Some(&[Text(" "), OperandsFrom(0), Attributes, Text(" : "), SharedType]),
///     ..OpDef::named("calc.add")
/// };
/// static DIALECTS: &[&Dialect] = &[&Dialect { ops: &[&ADD], ..Dialect::named("calc") }];
///
/// let source = Source::decode("input.mlir", br#"
///     %0 = "other.input"() : () -> f32
///     %1 = calc.add %0, %0 : f32
/// "#);
/// let options = ParseOptions { dialects: DIALECTS, allow_unregistered: true };
/// let problems = ir_core::verify(&parse_module(&source, options).unwrap()).unwrap_err();
/// let error = problems.into_iter().next().unwrap();
/// assert_eq!(error.message, "this operand of `calc.add` must be `f64`, not `f32`");
/// ```
pub struct OpDef {
    pub name: &'static str,
    /// What it means, for the reference.
    pub summary: &'static str,
    pub traits: Traits,
    pub operands: &'static [Constraint],
    /// Any number of these may follow `operands`.
    pub more_operands: Option<Constraint>,
    pub results: &'static [Constraint],
    pub more_results: Option<Constraint>,
    pub properties: &'static [Property],
    pub regions: usize,
    pub successors: usize,
    /// The custom form. Without one, the op is written in the generic form.
    pub syntax: Option<Syntax>,
    /// The dialect whose prefix is left out directly inside the op.
    pub default_dialect: Option<&'static str>,
    /// Names the result in dumps: `%cst` rather than `%0`.
    pub result_name: Option<fn(&Ir, Op) -> String>,
    /// Checks what the fields above cannot say. It runs only if they hold.
    pub verify: Option<fn(&Ir, Op) -> Verdict>,
    pub symbol_use: Option<SymbolUse>,
    pub infer_shape: Option<ShapeRule>,
    /// Tried in order by `canonicalize`.
    pub patterns: &'static [Pattern],
    /// Marks a call that `inline` expands, using this op to cast values whose types differ.
    pub inline_with_cast: Option<&'static OpDef>,
}

pub type Verdict = Result<(), Diagnostic>;

bitflags::bitflags! {
    /// An op with none of the first five may read and write any memory, and print.
    #[derive(Clone, Copy)]
    pub struct Traits: u16 {
        /// Only computes its results.
        const PURE = 1 << 0;
        /// Reads the buffers among its operands, and writes none.
        const READS = 1 << 1;
        /// Gives a fresh buffer.
        const ALLOCATES = 1 << 2;
        /// Does what the ops inside it do, and no more.
        const NESTED_EFFECTS = 1 << 3;
        /// Shows its operands to the outside world, and writes to no buffer.
        const OUTPUTS = 1 << 4;
        /// Its result is its `value` property.
        const CONSTANT = 1 << 5;
        const TERMINATOR = 1 << 6;
        /// The blocks inside it need no terminator.
        const NO_TERMINATOR = 1 << 7;
        /// Nothing inside it uses a value from outside.
        const ISOLATED = 1 << 8;
        /// The ops directly inside it have distinct `sym_name`s.
        const SYMBOL_TABLE = 1 << 9;
        /// Its operands and results all have one type.
        const SAME_TYPES = 1 << 10;
        /// A function of one block that `inline` copies into its callers.
        const INLINABLE = 1 << 11;
    }
}

/// The types that an operand or a result may have.
#[derive(Clone, Copy)]
pub struct Constraint {
    /// Completes "must be ...".
    pub description: &'static str,
    pub accepts: fn(&Ir, Type) -> bool,
}

pub struct Property {
    pub name: &'static str,
    pub(crate) role: Role,
    pub(crate) description: &'static str,
    pub(crate) accepts: fn(&AttributeData) -> bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Required,
    Optional,
    /// Written among the attributes in the custom form.
    InDictionary {
        is_required: bool,
    },
    /// Not stored. MLIR's generic form has it, with this text.
    Implied(fn(&Ir, Op) -> String),
}

/// A reference, by name, to an op of the enclosing module.
#[derive(Clone, Copy)]
pub struct SymbolUse {
    pub property: &'static str,
    /// What the name must stand for: "function", say.
    pub kind: &'static str,
    pub target: &'static OpDef,
    /// Takes the user and then the target.
    pub verify: fn(&Ir, Op, Op) -> Verdict,
}

/// A typed look at an op: a small struct of its operands and properties.
pub trait OpView: Sized {
    /// `None` for another kind of op.
    fn of(ir: &Ir, op: Op) -> Option<Self>;
}

impl OpDef {
    pub const fn named(name: &'static str) -> OpDef {
        OpDef {
            name,
            summary: "",
            traits: Traits::empty(),
            operands: &[],
            more_operands: None,
            results: &[],
            more_results: None,
            properties: &[],
            regions: 0,
            successors: 0,
            syntax: None,
            default_dialect: None,
            result_name: None,
            verify: None,
            symbol_use: None,
            infer_shape: None,
            patterns: &[],
            inline_with_cast: None,
        }
    }

    pub fn property(&self, name: &str) -> Option<&'static Property> {
        self.properties.iter().find(|property| property.name == name)
    }
}

impl PartialEq for OpDef {
    fn eq(&self, other: &OpDef) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for OpDef {}

impl Hash for OpDef {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl Constraint {
    pub const ANY: Constraint = Constraint { description: "any type", accepts: |_, _| true };
    pub const F64: Constraint =
        Constraint { description: "`f64`", accepts: |_, ty| ty == Type::F64 };
    pub const INDEX: Constraint =
        Constraint { description: "`index`", accepts: |_, ty| ty == Type::INDEX };
}

impl Property {
    pub const fn new(
        name: &'static str,
        description: &'static str,
        accepts: fn(&AttributeData) -> bool,
    ) -> Property {
        Property { name, role: Role::Required, description, accepts }
    }

    pub const fn any(name: &'static str) -> Property {
        Property::new(name, "an attribute", |_| true)
    }

    pub const fn flag(name: &'static str) -> Property {
        Property::new(name, "a unit attribute", |data| *data == AttributeData::Unit)
    }

    pub const fn string(name: &'static str) -> Property {
        Property::new(name, "a string", |data| matches!(data, AttributeData::String(_)))
    }

    pub const fn symbol(name: &'static str) -> Property {
        Property::new(name, "a name like `@f`", |data| matches!(data, AttributeData::Symbol(_)))
    }

    pub const fn integer(name: &'static str) -> Property {
        Property::new(name, "an integer", |data| matches!(data, AttributeData::Integer { .. }))
    }

    pub const fn ty(name: &'static str) -> Property {
        Property::new(name, "a type", |data| matches!(data, AttributeData::Type(_)))
    }

    pub const fn array(name: &'static str) -> Property {
        Property::new(name, "an array", |data| matches!(data, AttributeData::Array(_)))
    }

    /// A property whose one supported value follows from the rest of the op.
    pub const fn implied(name: &'static str, text: fn(&Ir, Op) -> String) -> Property {
        Property { role: Role::Implied(text), ..Property::any(name) }
    }

    pub const fn optional(self) -> Property {
        Property { role: Role::Optional, ..self }
    }

    /// Optional, and written among the attributes in the custom form.
    pub const fn in_dictionary(self) -> Property {
        Property { role: Role::InDictionary { is_required: false }, ..self }
    }

    pub const fn required_in_dictionary(self) -> Property {
        Property { role: Role::InDictionary { is_required: true }, ..self }
    }
}
