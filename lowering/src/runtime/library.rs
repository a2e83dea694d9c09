//! Calls to the run-time library. `lowering/runtime/src/abi.rs` says what each function does.

use ir_core::function::Signature;
use ir_core::{Ir, Op, Type};
use itertools::Itertools;
use toy_ir::NarrowFloat;
use toy_ir::dialect as toy;

use super::libc;
use crate::dialects::func::Temperature;
use crate::emit::C::{Int, Long, Pointer};
use crate::emit::{C, Emitter, Expr, Routine, Var, args, load, unpack};

static START: Routine = weak("toyrt_start", &[Int, Pointer, Pointer, Int], None);
static FINISH: Routine = weak("toyrt_finish", &[], Some(Int));
static PARALLEL: Routine = weak("toyrt_parallel", &[Pointer, Pointer, Long], None);
static THREADS: Routine = weak("toyrt_threads", &[], Some(Long));
static PRINT: Routine = weak("toyrt_print", &[Pointer, Long, Pointer], None);
static FAIL_MEMORY: Routine = weak("toyrt_fail_memory", &[Pointer, Long], None);
static LOAD: Routine =
    needed("toyrt_load", &[Pointer, Pointer, Pointer, Long, Pointer, Int], Some(Pointer));
static RELEASE: Routine = needed("toyrt_release", &[Pointer], None);
static SAVE: Routine = needed("toyrt_save", &[Pointer, Pointer, Long, Pointer], None);

const fn needed(name: &'static str, inputs: &'static [C], result: Option<C>) -> Routine {
    Routine { name, inputs, result, body: None, is_weak: false }
}

/// Its address is null where there is no library, as under plain `lli`.
const fn weak(name: &'static str, inputs: &'static [C], result: Option<C>) -> Routine {
    Routine { is_weak: true, ..needed(name, inputs, result) }
}

/// What the library must know of the whole program when it starts.
pub struct FileUse {
    parameters: String,
    saves: bool,
}

impl FileUse {
    pub fn of(ir: &Ir, module: Op) -> FileUse {
        let accesses = || ir.walk(module).filter(|&op| toy::accesses_file(ir, op));
        let parameters = accesses().filter_map(|op| ir.text_property(op, toy::PARAMETER.name));
        FileUse {
            parameters: parameters.unique().join(" "),
            saves: accesses().any(|op| ir.is(op, &toy::SAVE)),
        }
    }
}

pub fn start(e: &mut Emitter, [argc, argv]: [Var; 2], files: &FileUse) {
    let parameters = optional(Some(&*files.parameters).filter(|names| !names.is_empty()));
    try_to_run(e, &START, args![argc, argv, parameters, i32::from(files.saves)]);
}

/// Returns from `main`.
pub fn finish(e: &mut Emitter) {
    let is_there = e.address_of_routine(&FINISH).differs(0);
    e.when(is_there, |e| {
        let status = e.eval(FINISH.call(args![]));
        e.finish(&[status]);
    });
    let success = e.c_int(0);
    e.finish(&[success]);
}

/// Runs `task` for each number below `count`, and waits for all. The task is in another function,
/// so it can use only the `captured` values, of which it is given copies.
pub fn in_parallel(
    e: &mut Emitter,
    temperature: Temperature,
    count: Var,
    captured: &[Var],
    task: impl FnOnce(&mut Emitter, Var, &[Var]),
) {
    let context = e.local(captured.len() as u64);
    for (index, &value) in (0..).zip(captured) {
        e.store(context.at(index), value);
    }
    let name = e.symbols.fresh_name("task");
    let signature = Signature { inputs: vec![e.pointer, Type::I64], ..Signature::default() };
    let (mut inner, parameters) = e.helper(&name, &signature);
    inner.set_linkage("internal");
    inner.set_temperature(temperature);
    let [given, number] = unpack(&parameters);
    let copy = |(index, &value)| inner.eval(load(inner.type_of(value), given.at(index)));
    let copies = (0..).zip(captured).map(copy).collect_vec();
    task(&mut inner, number, &copies);
    inner.finish(&[]);

    let function = e.builder.symbol_attribute(&name);
    let address = e.address_of(function);
    let is_missing = try_to_run(e, &PARALLEL, args![address, context, count]);
    e.when(is_missing, |e| {
        e.times(count, |e, number| _ = e.call(function, &[context, number], None))
    });
}

pub fn thread_count(e: &mut Emitter) -> Var {
    let count = e.local(1);
    e.store(count, 1);
    let is_there = e.address_of_routine(&THREADS).differs(0);
    e.when(is_there, |e| e.store(count, THREADS.call(args![])));
    e.eval(load(Type::I64, count))
}

/// Gives whether the printing is still to be done.
pub fn try_to_print(e: &mut Emitter, buffer: Var, shape: &[u64]) -> Expr {
    let arguments = [args![buffer], rank_and_extents(e, shape)].concat();
    try_to_run(e, &PRINT, arguments)
}

pub fn load_file(e: &mut Emitter, op: Op, shape: &[u64]) -> Var {
    let ir = &*e.builder;
    let texts = [toy::PATH, toy::NAME, toy::PARAMETER]
        .map(|each| optional(ir.text_property(op, each.name)));
    let element = match ir.element_type(ir.result_type(op)).and_then(|ty| NarrowFloat::of(ir, ty)) {
        None => 0,
        Some(NarrowFloat::F32) => 1,
        Some(NarrowFloat::F16) => 2,
        Some(NarrowFloat::Bf16) => 3,
    };
    let arguments = [texts.into(), rank_and_extents(e, shape), args![element]].concat();
    e.eval(LOAD.call(arguments))
}

pub fn release(e: &mut Emitter, loaded: Var) {
    e.run(&RELEASE, args![loaded]);
}

pub fn save(e: &mut Emitter, buffer: Var, shape: &[u64], path: &str) {
    let arguments = [args![path, buffer], rank_and_extents(e, shape)].concat();
    e.run(&SAVE, arguments);
}

/// Ends the program.
pub static OUT_OF_MEMORY: Routine = Routine {
    body: Some(|e, bytes| {
        try_to_run(e, &FAIL_MEMORY, args![optional(None), bytes[0]]);
        e.run(&libc::EXIT, args![1]);
        e.unreachable();
    }),
    ..needed("toy_out_of_memory", &[Long], None)
};

/// Calls a weak function if it is there. Gives whether it is missing.
fn try_to_run(e: &mut Emitter, routine: &'static Routine, arguments: Vec<Expr>) -> Expr {
    let address = e.address_of_routine(routine);
    e.when(address.differs(0), |e| e.run(routine, arguments));
    address.equals(0)
}

fn rank_and_extents(e: &mut Emitter, shape: &[u64]) -> Vec<Expr> {
    if shape.is_empty() {
        return args![0, optional(None)];
    }
    let extents = e.symbols.shape(&mut e.builder, shape);
    args![shape.len() as u64, e.address_of(extents)]
}

/// A C string, or a null pointer.
fn optional(text: Option<&str>) -> Expr {
    text.map_or(0.into(), Expr::from)
}
