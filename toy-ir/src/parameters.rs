//! Gives the parameters of `main` their values, so that it takes none.

use ir_core::builtin::Module;
use ir_core::function::{ARGUMENT_ATTRIBUTES, insert_function};
use ir_core::{Builder, Ir, NewOp, Op, Place, SymbolTable, Type, Value};
use itertools::Itertools;
use toy_source::{Diagnostic, Problems};

use crate::dialect::{CAST, Constant, FUNC, LOAD, PARAMETER, PATH, is_tensor};

pub const MAIN: &str = "main";

/// The attribute in which an argument of `main` keeps its name.
const NAME: &str = "toy.name";

#[derive(Clone, Debug)]
pub enum Argument {
    Number(f64),
    /// The path of a .npy file.
    File(String),
}

pub enum BindError {
    /// `main` has no parameter called `name`, which is a fault of the command line.
    Unknown { name: String, parameters: Vec<String> },
    /// Parameters that are given no value.
    Unbound(Problems),
}

/// Replaces each parameter of `main` with a `toy.constant` or a `toy.load`. Without `arguments` it
/// does nothing, so that such a program can be listed; `check-main` refuses to run it.
pub fn bind_parameters(
    module: &mut Module,
    arguments: &[(String, Argument)],
) -> Result<(), BindError> {
    let Some((first, _)) = arguments.first() else { return Ok(()) };
    let main = SymbolTable::of(&module.ir, module.op).get(MAIN);
    let ir = &mut module.ir;
    let Some(main) = main.filter(|&main| ir.is(main, &FUNC)) else {
        return Err(BindError::Unknown { name: first.clone(), parameters: Vec::new() });
    };
    let parameters = parameters_of(ir, main);
    let names = || parameters.iter().filter_map(|(_, name)| name.clone());
    if let Some((name, _)) = arguments.iter().find(|(name, _)| !names().contains(name)) {
        return Err(BindError::Unknown { name: name.clone(), parameters: names().collect() });
    }

    let mut problems = Problems::default();
    let mut bindings = Vec::new();
    for (value, name) in &parameters {
        match arguments.iter().rfind(|(given, _)| Some(given) == name.as_ref()) {
            Some(argument) if is_tensor(ir, ir.type_of(*value)) => {
                bindings.push((*value, argument))
            }
            _ => problems.push(unbound(ir, *value, name.as_deref())),
        }
    }
    problems.into_result().map_err(BindError::Unbound)?;

    let body = ir.new_block([]);
    for (parameter, (name, argument)) in bindings {
        let location = ir.value_location(parameter);
        let value =
            bind(&mut Builder::new(ir, Place::End(body), location), parameter, name, argument);
        ir.replace_uses(parameter, value);
    }
    for op in ir.body_ops(main).collect::<Vec<_>>() {
        ir.move_op(op, Place::End(body));
    }
    let results = ir.last_op(body).into_iter().flat_map(|last| ir.operand_types(last)).collect();
    let ty = ir.function_type(Vec::new(), results);
    insert_function(&mut Builder::before(ir, main), &FUNC, MAIN, ty, Some(body));
    ir.erase(main);
    Ok(())
}

/// Records the names that the command line will use.
pub fn name_parameters<'a>(ir: &mut Ir, main: Op, names: impl Iterator<Item = &'a str>) {
    let named = |name| {
        let name = ir.string_attribute(name);
        ir.dictionary(vec![(NAME.into(), name)])
    };
    let attributes: Vec<_> = names.map(named).collect();
    if !attributes.is_empty() {
        let attributes = ir.array_attribute(attributes);
        ir.annotate(main, ARGUMENT_ATTRIBUTES.name, attributes);
    }
}

/// An error for each parameter that `main` still has.
pub fn unbound_parameters(ir: &Ir, main: Op) -> impl Iterator<Item = Diagnostic> {
    parameters_of(ir, main).into_iter().map(|(value, name)| unbound(ir, value, name.as_deref()))
}

fn parameters_of(ir: &Ir, main: Op) -> Vec<(Value, Option<String>)> {
    let attributes = ir.property(main, ARGUMENT_ATTRIBUTES.name).and_then(|all| ir.as_array(all));
    let name = |index: usize| ir.as_text(ir.entry(*attributes?.get(index)?, NAME)?);
    let values = ir.body(main).into_iter().flat_map(|body| ir.arguments(body));
    values.enumerate().map(|(index, value)| (value, name(index).map(str::to_owned))).collect()
}

fn bind(builder: &mut Builder, parameter: Value, name: &str, argument: &Argument) -> Value {
    let op = match argument {
        Argument::Number(number) => Constant::of_numbers(builder, &[], &[*number]),
        Argument::File(path) => NewOp::new(&LOAD)
            .property(PATH.name, builder.string_attribute(path))
            .property(PARAMETER.name, builder.string_attribute(name))
            .result(Type::UNRANKED_TENSOR),
    };
    let value = builder.value(op);
    match builder.type_of(parameter) {
        Type::UNRANKED_TENSOR => value,
        declared => builder.value(NewOp::new(&CAST).operands([value]).result(declared)),
    }
}

fn unbound(ir: &Ir, parameter: Value, name: Option<&str>) -> Diagnostic {
    let error = |message| Diagnostic::error(ir.value_span(parameter), message);
    match name {
        _ if !is_tensor(ir, ir.type_of(parameter)) => {
            error("a parameter of `main` cannot be a struct".to_owned())
                .help("the command line gives numbers and .npy files; take each field by itself")
        }
        Some(name) => error(format!("the parameter `{name}` of `main` is given no value"))
            .help(format!("add `{name}=1.5` or `{name}=data.npy` to the command line")),
        None => error("this parameter of `main` has no name to be given a value by".to_owned())
            .help(format!(
                "name it with `{{{NAME} = \"x\"}}`, and add `x=1.5` to the command line"
            )),
    }
}
