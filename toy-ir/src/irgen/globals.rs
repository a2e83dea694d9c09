//! What is defined at the top level.

use std::cell::Cell;

use ir_core::{Dependencies, Ir};
use rustc_hash::FxHashMap;
use toy_ast::ast::{self, Declared};
use toy_source::{Diagnostic, Problems, limits};

use super::kind::{Kind, Returns};
use super::names::{Excused, index_names};
use super::structs::Structs;

pub const RESERVED: [&str; 2] = ["print", "transpose"];

pub struct Globals<'a> {
    pub structs: Structs<'a>,
    pub functions: Vec<Function<'a>>,
    pub function_names: FxHashMap<&'a str, usize>,
    pub excused: &'a Excused<'a>,
    /// How many more variables and fields blocks may assign, and how many tensors those may hold.
    pub targets_left: Cell<usize>,
    pub leaves_left: Cell<usize>,
}

pub struct Function<'a> {
    pub syntax: &'a ast::Function<'a>,
    pub parameters: Vec<Option<Kind>>,
    /// `None` too until the body has been generated.
    pub returns: Option<Returns>,
}

impl<'a> Globals<'a> {
    pub fn declare(
        ir: &mut Ir,
        program: &'a ast::Module<'a>,
        excused: &'a Excused<'a>,
        problems: &mut Problems,
    ) -> Self {
        let structs = Structs::declare(ir, program, excused, problems);
        let mut functions = Vec::new();
        for syntax in program.functions() {
            let kind = |parameter: &ast::Binding| match parameter.declared {
                Declared::Struct(name) => structs.kind(name, problems),
                _ => Some(Kind::TENSOR),
            };
            let parameters = syntax.parameters.iter().map(kind).collect();
            functions.push(Function { syntax, parameters, returns: None });
        }
        let names = || program.functions().map(|function| function.name);
        for name in names().filter(|name| RESERVED.contains(&name.text)) {
            let message = format!("`{}` is built in, and cannot be redefined", name.text);
            problems.push(Diagnostic::error(name.span, message).help("choose another name"));
        }
        let mut function_names = index_names("function", names(), problems);
        function_names.retain(|name, _| !RESERVED.contains(name));
        let [targets_left, leaves_left] = [limits::CARRIED_VALUES; 2].map(Cell::new);
        Globals { structs, functions, function_names, excused, targets_left, leaves_left }
    }

    /// Reports recursion.
    pub fn callees_first(&self, problems: &mut Problems) -> Vec<usize> {
        let mut calls = Dependencies::among(self.functions.len());
        for (caller, function) in self.functions.iter().enumerate() {
            for name in function.syntax.callees() {
                if let Some(&callee) = self.function_names.get(name.text) {
                    calls.add(caller, callee, name.span);
                }
            }
        }
        let (order, cycles) = calls.order();
        let name = |index: usize| self.functions[index].syntax.name.text;
        problems.extend(cycles.iter().map(|cycle| cycle.as_recursion(name)));
        order
    }
}
