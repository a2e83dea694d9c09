//! A program that is to run needs a `main` that takes nothing and returns nothing.

use ir_core::builtin::Module;
use ir_core::function::Signature;
use ir_core::passes::Pass;
use ir_core::{SymbolTable, Verdict};
use toy_source::wording::nearest;
use toy_source::{Diagnostic, Span};

use crate::dialect::FUNC;

pub const MAIN: &str = "main";

pub static CHECK_MAIN: Pass =
    Pass::check("check-main", "CheckMain", "refuses a program that cannot be run", |module| {
        Ok(check_main(module)?)
    });

fn check_main(module: &Module) -> Verdict {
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
    // A `main` of another dialect has been lowered already.
    let Some(signature) = Signature::of(ir, main).filter(|_| ir.is(main, &FUNC)) else {
        return Ok(());
    };
    if !signature.inputs.is_empty() {
        let error = ir.error(main, "`main` cannot have parameters");
        return Err(error.help("nothing could pass them; define the values inside with `var`"));
    }
    if !signature.results.is_empty() {
        let error =
            ir.error(ir.body_ops(main).last().unwrap_or(main), "`main` cannot return a value");
        return Err(error.help("to show the value, `print` it"));
    }
    if ir.is_private(main) {
        return Err(ir.error(main, "`main` cannot be private"));
    }
    Ok(())
}
