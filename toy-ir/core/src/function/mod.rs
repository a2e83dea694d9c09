//! What the functions, calls and returns of all dialects have in common.

mod syntax;

use toy_source::wording::counted;

pub use self::syntax::*;
use crate::{Block, Builder, Ir, NewOp, Op, OpDef, Property, Type, Verdict};

pub const NAME: Property = Property::string("sym_name");
pub const TYPE: Property = Property::ty("function_type");
pub const ARGUMENT_ATTRIBUTES: Property = Property::array("arg_attrs").optional();
pub const RESULT_ATTRIBUTES: Property = Property::array("res_attrs").optional();
pub const CALLEE: Property = Property::symbol("callee");

/// A function's type, however its dialect stores it.
#[derive(Clone, Default, PartialEq)]
pub struct Signature {
    pub inputs: Vec<Type>,
    pub results: Vec<Type>,
    pub is_variadic: bool,
}

impl Signature {
    /// For a function whose `function_type` is a builtin one.
    pub fn of(ir: &Ir, function: Op) -> Option<Signature> {
        let (inputs, results) = ir.signature(ir.type_property(function, TYPE.name)?)?;
        Some(Signature { inputs: inputs.to_vec(), results: results.to_vec(), is_variadic: false })
    }
}

/// Inserts a function of type `ty` with the given body, or with none.
pub fn insert_function(
    builder: &mut Builder,
    def: &'static OpDef,
    name: &str,
    ty: Type,
    body: Option<Block>,
) -> Op {
    let region = builder.new_region();
    if let Some(body) = body {
        builder.append_block(region, body);
    }
    let name = builder.string_attribute(name);
    let ty = builder.type_attribute(ty);
    builder.insert(NewOp::new(def).property(NAME.name, name).property(TYPE.name, ty).region(region))
}

/// Checks a function against its type, which is `None` if the property is of the wrong kind.
pub fn verify_function(ir: &Ir, op: Op, signature: Option<Signature>) -> Verdict {
    let Some(Signature { inputs, results, .. }) = signature else {
        return Err(ir.error(op, "this function's `function_type` is not a function type"));
    };
    if ir.body(op).is_some_and(|body| !ir.argument_types(body).eq(inputs.iter().copied())) {
        return Err(ir.error(op, "this function's first block does not take what its type says"));
    }
    if ir.annotation(op, "sym_visibility").is_some()
        && !matches!(ir.visibility(op), Some("public" | "private" | "nested"))
    {
        return Err(ir.error(op, "the visibility must be `public`, `private` or `nested`"));
    }
    let lists = [(ARGUMENT_ATTRIBUTES.name, inputs.len()), (RESULT_ATTRIBUTES.name, results.len())];
    for (name, count) in lists {
        let list = ir.property(op, name).and_then(|list| ir.as_array(list));
        if list.is_some_and(|list| list.len() != count) {
            return Err(ir.error(op, format!("`{name}` must have {}", counted(count, "item"))));
        }
    }
    Ok(())
}

/// How one dialect's functions are typed.
pub struct Convention {
    pub function: &'static OpDef,
    /// `None` if the function's type is of the wrong kind.
    pub signature: fn(&Ir, Op) -> Option<Signature>,
    /// Whether a value of one type may be passed where the other is declared.
    pub fits: fn(&Ir, Type, Type) -> bool,
}

impl Convention {
    pub fn verify_call(&self, ir: &Ir, call: Op, callee: Op) -> Verdict {
        let Signature { inputs, results, is_variadic } =
            (self.signature)(ir, callee).unwrap_or_default();
        let name = ir.symbol_name(callee).unwrap_or_default();
        let refuse = |fault| Err(ir.error(call, fault).label(ir.span(callee), "defined here"));
        let checked = if is_variadic { inputs.len() } else { usize::MAX };
        let passed = ir.operand_types(call).take(checked);
        if let Some((wanted, found)) = self.difference(ir, "argument", &inputs, passed) {
            return refuse(format!("`@{name}` takes {wanted}, but this call passes {found}"));
        }
        let expected = ir.result_types(call);
        if let Some((wanted, found)) = self.difference(ir, "value", &results, expected) {
            return refuse(format!("`@{name}` returns {wanted}, but this call expects {found}"));
        }
        Ok(())
    }

    pub fn verify_return(&self, ir: &Ir, op: Op) -> Verdict {
        let Some(function) = ir.parent_op(op).filter(|&parent| ir.is(parent, self.function)) else {
            let name = ir.name(op);
            let function = self.function.name;
            return Err(ir.error(op, format!("`{name}` must be directly inside a `{function}`")));
        };
        // A function without a type has been reported itself.
        let Some(Signature { results, .. }) = (self.signature)(ir, function) else { return Ok(()) };
        let returned = ir.operand_types(op);
        let Some((wanted, found)) = self.difference(ir, "value", &results, returned) else {
            return Ok(());
        };
        let message = format!("this returns {found}, but the function is declared with {wanted}");
        Err(ir.error(op, message).label(ir.span(function), "declared here"))
    }

    /// The first way in which two lists of types differ, as what is wanted and what is found.
    fn difference(
        &self,
        ir: &Ir,
        noun: &str,
        wanted: &[Type],
        found: impl ExactSizeIterator<Item = Type>,
    ) -> Option<(String, String)> {
        if wanted.len() != found.len() {
            return Some((counted(wanted.len(), noun), counted(found.len(), noun)));
        }
        let (&wanted, found) = wanted.iter().zip(found).find(|&(&a, b)| !(self.fits)(ir, a, b))?;
        Some((format!("`{}`", ir.spell_type(wanted)), format!("`{}`", ir.spell_type(found))))
    }
}
