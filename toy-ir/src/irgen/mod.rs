//! From the syntax tree to toy IR: the tutorial's MLIRGen. It resolves names and checks kinds,
//! which are tensor, struct or nothing. Shapes come later.
//!
//! Throughout, `None` stands for something whose fault has been reported. Whatever depends on it
//! is skipped in silence, so that one mistake gives one message.

mod access;
mod assigned;
mod body;
mod builtin;
mod call;
mod carried;
mod control;
mod expression;
mod globals;
mod held;
mod hints;
mod kind;
mod names;
mod notes;
mod statement;
mod structs;
mod variables;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::{Builder, Ir, Op, Place, Type};
use toy_ast::ast;
use toy_source::Problems;

use self::body::Body;
use self::globals::{Function, Globals};
use self::kind::{Kind, Returns};
pub use self::notes::{Noted, Notes};
use crate::dialect::FUNC;
use crate::parameters::name_parameters;

#[derive(Clone, Copy)]
pub struct IrgenOptions {
    /// Whether functions other than `main` are private, as they are from chapter 4 on.
    pub private_functions: bool,
}

/// The module is complete only if `problems` ends up without errors. Even so, shape inference can
/// walk it.
pub fn generate(program: &ast::Module, options: IrgenOptions, problems: &mut Problems) -> Module {
    generate_noting(program, options, None, problems)
}

/// As [`generate`], and fills `notes` for an editor.
pub fn generate_noting(
    program: &ast::Module,
    options: IrgenOptions,
    mut notes: Option<&mut Notes>,
    problems: &mut Problems,
) -> Module {
    let mut module = Module::default();
    let top = module.body();
    let ir = &mut module.ir;
    let excused = program.broken_names().collect();
    let mut globals = Globals::declare(ir, program, &excused, problems);

    // A call has the type of the callee's result, so callees go first.
    let mut ops = vec![None; globals.functions.len()];
    for index in globals.callees_first(problems) {
        let (op, returns) =
            function(ir, Place::End(top), &globals, index, notes.as_deref_mut(), problems);
        globals.functions[index].returns = returns;
        if options.private_functions && globals.functions[index].syntax.name.text != crate::MAIN {
            ir.make_private(op);
        }
        ops[index] = Some(op);
    }
    ops.into_iter().flatten().for_each(|op| ir.move_op(op, Place::End(top)));
    module
}

fn function(
    ir: &mut Ir,
    place: Place,
    globals: &Globals,
    index: usize,
    notes: Option<&mut Notes>,
    problems: &mut Problems,
) -> (Op, Option<Returns>) {
    let Function { syntax, parameters, .. } = &globals.functions[index];
    let location = ir.location_at(syntax.keyword.to(syntax.name.span));
    let inputs: Vec<Type> = parameters.iter().map(|kind| kind.unwrap_or(Kind::TENSOR).ty).collect();
    let is_main = syntax.name.text == crate::MAIN;
    // The tutorial locates parameters at their function, but it has none that messages are about.
    let locate = |each: &ast::Binding| if is_main { ir.location_at(each.span) } else { location };
    let locations: Vec<_> = syntax.parameters.iter().map(locate).collect();
    let block = ir.new_block(inputs.iter().copied().zip(locations));

    let builder = Builder::new(ir, Place::End(block), location);
    let returns = Body::new(builder, globals, syntax, notes, problems).generate(block, parameters);

    let results = match returns {
        Some(Returns::Value(kind)) => vec![kind.ty],
        _ => Vec::new(),
    };
    let ty = ir.function_type(inputs, results);
    let mut builder = Builder::new(ir, place, location);
    let op = insert_function(&mut builder, &FUNC, syntax.name.text, ty, Some(block));
    if is_main {
        name_parameters(ir, op, syntax.parameters.iter().map(|parameter| parameter.name.text));
    }
    (op, returns)
}
