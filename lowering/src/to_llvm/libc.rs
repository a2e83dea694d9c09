//! All that generated code needs from outside: five C functions, and the strings it passes them.
//! Only those that a program uses are declared.

use std::collections::BTreeSet;

use ir_core::builtin::Module;
use ir_core::function::{Signature, insert_function};
use ir_core::{Attribute, Builder, Ir, Location, NewOp, Place, SymbolTable, Type, Verdict};

use crate::dialects::llvm;

#[derive(Default)]
pub struct Libc {
    functions: BTreeSet<Function>,
    texts: BTreeSet<Text>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Function {
    Malloc,
    Free,
    Printf,
    Dprintf,
    Exit,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Text {
    Number,
    Newline,
    OutOfMemory,
}

impl Function {
    fn declaration(self, ir: &mut Ir) -> (&'static str, Signature) {
        let pointer = llvm::pointer_type(ir);
        let (name, inputs, result, is_variadic) = match self {
            Function::Malloc => ("malloc", vec![Type::I64], Some(pointer), false),
            Function::Free => ("free", vec![pointer], None, false),
            Function::Printf => ("printf", vec![pointer], Some(Type::I32), true),
            Function::Dprintf => ("dprintf", vec![Type::I32, pointer], Some(Type::I32), true),
            Function::Exit => ("exit", vec![Type::I32], None, false),
        };
        (name, Signature { inputs, results: result.into_iter().collect(), is_variadic })
    }
}

impl Text {
    fn name_and_bytes(self) -> (&'static str, &'static str) {
        match self {
            Text::Number => ("frmt_spec", "%f \0"),
            Text::Newline => ("nl", "\n\0"),
            Text::OutOfMemory => {
                ("out_of_memory", "error: out of memory: the program's tensors need %llu bytes\n\0")
            }
        }
    }
}

impl Libc {
    /// A call that lacks only its arguments.
    pub fn call(&mut self, ir: &mut Ir, function: Function) -> NewOp {
        self.functions.insert(function);
        let (name, signature) = function.declaration(ir);
        let mut call = NewOp::new(&llvm::CALL).property("callee", ir.symbol_attribute(name));
        if signature.is_variadic {
            let ty = llvm::function_type(ir, &signature);
            call = call.property("var_callee_type", ir.type_attribute(ty));
        }
        call.results(signature.results)
    }

    /// A reference to the global that holds `text`.
    pub fn use_text(&mut self, ir: &mut Ir, text: Text) -> Attribute {
        self.texts.insert(text);
        ir.symbol_attribute(text.name_and_bytes().0)
    }

    pub fn declare(self, module: &mut Module) -> Verdict {
        let top = Place::Start(module.body());
        let functions: Vec<_> =
            self.functions.iter().map(|f| f.declaration(&mut module.ir)).collect();
        let texts = self.texts.iter().map(|text| text.name_and_bytes());

        let symbols = SymbolTable::of(&module.ir, module.op);
        for name in
            functions.iter().map(|&(name, _)| name).chain(texts.clone().map(|(name, _)| name))
        {
            if let Some(op) = symbols.get(name) {
                return Err(module
                    .ir
                    .error(op, format!("generated code needs the name `@{name}`")));
            }
        }

        let mut builder = Builder::new(&mut module.ir, top, Location::UNKNOWN);
        for (name, bytes) in texts {
            let ty = llvm::array_type(&mut builder, bytes.len() as u64, Type::I8);
            let value = builder.string_attribute(bytes);
            llvm::insert_global(&mut builder, name, "internal", ty, value);
        }
        for (name, signature) in functions {
            let ty = llvm::function_type(&mut builder, &signature);
            insert_function(&mut builder, &llvm::FUNC, name, ty, None);
        }
        Ok(())
    }
}
