//! A program that is to run needs a `main` whose parameters are bound, and that returns nothing.

use ir_core::builtin::Module;
use ir_core::function::Signature;
use ir_core::passes::Pass;
use ir_core::{Op, SymbolTable};
use toy_source::wording::nearest;
use toy_source::{Diagnostic, Problems, Span};

use crate::dialect::FUNC;
use crate::parameters::{MAIN, unbound_parameters};

pub static CHECK_MAIN: Pass =
    Pass::check("check-main", "CheckMain", "refuses a program that cannot be run", |module| {
        let mut problems = Problems::default();
        if let Some(main) = check_main(module)? {
            problems.extend(unbound_parameters(&module.ir, main));
        }
        problems.into_result()
    });

/// Gives `main`, unless it has been lowered already.
pub fn check_main(module: &Module) -> Result<Option<Op>, Diagnostic> {
    let ir = &module.ir;
    let symbols = SymbolTable::of(ir, module.op);
    let Some(main) = symbols.get(MAIN) else {
        let error = Diagnostic::error(Span::default(), "there is no `main` function to run");
        return Err(match nearest(MAIN, symbols.names()).and_then(|name| symbols.get(name)) {
            Some(op) => Diagnostic { span: ir.span(op), ..error }.here("should this be `main`?"),
            None => error
                .here("in this file")
                .help("a program starts at `main`, which in Toy is `def main() { ... }`"),
        });
    };
    let Some(signature) = Signature::of(ir, main).filter(|_| ir.is(main, &FUNC)) else {
        return Ok(None);
    };
    if !signature.results.is_empty() {
        let error =
            ir.error(ir.body_ops(main).last().unwrap_or(main), "`main` cannot return a value");
        return Err(error.help("to show the value, `print` it"));
    }
    if ir.is_private(main) {
        return Err(ir.error(main, "`main` cannot be private"));
    }
    Ok(Some(main))
}
