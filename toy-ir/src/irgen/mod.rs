//! From the syntax tree to toy IR: the tutorial's MLIRGen. It resolves names and checks kinds,
//! which are tensor, struct or nothing. Shapes come later.
//!
//! Throughout, `None` stands for something whose fault has been reported. Whatever depends on it
//! is skipped in silence, so that one mistake gives one message.

mod builtin;
mod call;
mod expression;
mod statement;
mod structs;

use ir_core::builtin::Module;
use ir_core::function::insert_function;
use ir_core::{Builder, Dependencies, Ir, Op, Place, Type};
use rustc_hash::{FxHashMap, FxHashSet};
use toy_ast::ast::{self, Declared, Name};
use toy_source::{Diagnostic, Problems};

use self::statement::Body;
use self::structs::Structs;
use crate::dialect::FUNC;
use crate::parameters::name_parameters;

#[derive(Clone, Copy)]
pub struct IrgenOptions {
    /// Whether functions other than `main` are private, as they are from chapter 4 on.
    pub private_functions: bool,
}

/// The module is complete only if `problems` ends up without errors.
pub fn generate(program: &ast::Module, options: IrgenOptions, problems: &mut Problems) -> Module {
    let mut module = Module::default();
    let top = module.body();
    let ir = &mut module.ir;
    let excused = program.broken_names().collect();
    let mut globals = Globals::declare(ir, program, &excused, problems);

    // A call has the type of the callee's result, so callees go first.
    let mut ops = vec![None; globals.functions.len()];
    for index in globals.callees_first(problems) {
        let (op, returns) = function(ir, Place::End(top), &globals, index, problems);
        globals.functions[index].returns = returns;
        if options.private_functions && globals.functions[index].syntax.name.text != crate::MAIN {
            ir.make_private(op);
        }
        ops[index] = Some(op);
    }
    ops.into_iter().flatten().for_each(|op| ir.move_op(op, Place::End(top)));
    module
}

/// The names that items which did not parse may have defined.
type Excused<'a> = FxHashSet<&'a str>;

/// What is defined at the top level.
struct Globals<'a> {
    structs: Structs<'a>,
    functions: Vec<Function<'a>>,
    function_names: FxHashMap<&'a str, usize>,
    excused: &'a Excused<'a>,
}

struct Function<'a> {
    syntax: &'a ast::Function<'a>,
    parameters: Vec<Option<Kind>>,
    /// `None` too until the body has been generated.
    returns: Option<Returns>,
}

#[derive(Clone, Copy)]
enum Returns {
    Nothing,
    Value(Kind),
}

/// A type, and for a struct the definition that names its fields. A bare literal has none.
#[derive(Clone, Copy)]
struct Kind {
    ty: Type,
    definition: Option<usize>,
}

const RESERVED: [&str; 2] = ["print", "transpose"];

impl Kind {
    const TENSOR: Kind = Kind { ty: Type::UNRANKED_TENSOR, definition: None };
}

impl<'a> Globals<'a> {
    fn declare(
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
        Globals { structs, functions, function_names, excused }
    }

    /// Reports recursion.
    fn callees_first(&self, problems: &mut Problems) -> Vec<usize> {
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

fn function(
    ir: &mut Ir,
    place: Place,
    globals: &Globals,
    index: usize,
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
    let returns = Body::new(builder, globals, syntax, problems).generate(block, parameters);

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

/// The position at which each name first comes. Reports those that come again.
fn index_names<'a>(
    kind: &str,
    names: impl Iterator<Item = Name<'a>>,
    problems: &mut Problems,
) -> FxHashMap<&'a str, usize> {
    let names: Vec<Name> = names.collect();
    let mut positions = FxHashMap::default();
    for (position, name) in names.iter().enumerate() {
        let first = *positions.entry(name.text).or_insert(position);
        if first != position {
            problems.push(Diagnostic::redefinition(kind, name.text, name.span, names[first].span));
        }
    }
    positions
}
