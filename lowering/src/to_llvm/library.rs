//! Calls to the run-time library. `lowering/runtime/src/abi.rs` says what each function does.
//!
//! All but those for files are weak: under plain `lli` their address is null, and the code does
//! without.

use ir_core::builtin::Module;
use ir_core::{Ir, NewOp, Op, Type, Value};
use itertools::Itertools;
use toy_ir::NarrowFloat;
use toy_ir::dialect as toy;

use super::emitter::Emitter;
use crate::dialects::func::Temperature;
use crate::dialects::layout::Layout;
use crate::dialects::views::Slice;
use crate::dialects::{arith, check, llvm, memref};

/// What the library must know of the whole program when it starts.
pub struct FileUse {
    parameters: String,
    saves: bool,
}

impl FileUse {
    pub fn of(Module { ir, op, .. }: &Module) -> FileUse {
        let accesses = || ir.walk(*op).filter(|&op| toy::accesses_file(ir, op));
        let parameters = accesses().filter_map(|op| ir.text_property(op, toy::PARAMETER.name));
        FileUse {
            parameters: parameters.unique().join(" "),
            saves: accesses().any(|op| ir.is(op, &toy::SAVE)),
        }
    }
}

impl Emitter<'_> {
    /// Calls a weak function, or else runs `fallback`, which gives the same results.
    pub fn call_library(
        &mut self,
        name: &str,
        arguments: &[Value],
        result: Option<Type>,
        mut fallback: impl FnMut(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        self.declare(name, "extern_weak", arguments, result);
        let symbol = self.symbol_attribute(name);
        let addresses = [self.address_of(symbol), self.zero(self.pointer)];
        let is_there = self.compare("ne", addresses);
        self.choose(is_there, |e, is_there| {
            match is_there.then(|| e.call(name, arguments, result)) {
                Some(call) => e.results(call).collect(),
                None => fallback(e),
            }
        })
    }

    /// `command_line` is what C's `main` takes.
    pub fn start_program(&mut self, command_line: &[Value], files: &FileUse) {
        let parameters = self.text(Some(&*files.parameters).filter(|names| !names.is_empty()));
        let arguments = [command_line, &[parameters, self.c_int(files.saves.into())]].concat();
        self.call_library("toyrt_start", &arguments, None, |_| Vec::new());
    }

    /// Gives the exit status.
    pub fn finish_program(&mut self) -> Vec<Value> {
        self.call_library("toyrt_finish", &[], Some(Type::I32), |e| vec![e.c_int(0)])
    }

    pub fn load_file(&mut self, op: Op, layout: &Layout) -> Value {
        let texts = [toy::PATH, toy::NAME, toy::PARAMETER].map(|each| self.text_of(op, each.name));
        let element = match NarrowFloat::of(self, layout.element) {
            None => 0,
            Some(NarrowFloat::F32) => 1,
            Some(NarrowFloat::F16) => 2,
            Some(NarrowFloat::Bf16) => 3,
        };
        let arguments =
            [&texts[..], &self.rank_and_extents(&layout.shape), &[self.c_int(element)]].concat();
        let is_layered = is_read_by_layers(self, op);
        if is_layered {
            self.symbols.layered.insert(self.result(op));
        }
        let call = self.call_outside(
            if is_layered { "toyrt_load_layers" } else { "toyrt_load" },
            &arguments,
            Some(self.pointer),
        );
        self.result(call)
    }

    pub fn save_file(&mut self, op: Op, buffer: Value, shape: &[u64]) {
        let arguments =
            [[self.text_of(op, toy::PATH.name), buffer], self.rank_and_extents(shape)].concat();
        self.call_outside("toyrt_save", &arguments, None);
    }

    /// A `check.integer`. LLVM converts only a number that fits, so the range comes first.
    pub fn check_integer(
        &mut self,
        op: Op,
        check::Integer { number, min, max }: check::Integer,
    ) -> Value {
        let number = self.get(number);
        let is_float = self.type_of(number) == Type::F64;
        let fail = |e: &mut Self| {
            let place = e.symbols.place(e, op);
            let place = e.text(place.as_deref());
            let number =
                if is_float { number } else { arith::convert(e, &llvm::SITOFP, number, Type::F64) };
            let (routine, arguments) = match e.text_property(op, "what") == Some(check::INDEX) {
                true => ("toyrt_fail_index", [place, number, e.integer(max + 1)]),
                false => ("toyrt_fail_whole", [place, e.text_of(op, "what"), number]),
            };
            e.fail(routine, &arguments);
        };
        let tests =
            [("oge", "sge", min), ("ole", "sle", max)].map(|(on_floats, on_integers, end)| {
                let end = if is_float { self.float(end as f64) } else { self.integer(end) };
                self.compare(if is_float { on_floats } else { on_integers }, [number, end])
            });
        let is_inside = self.apply(&llvm::AND, &tests);
        self.unless(is_inside, fail);
        if !is_float {
            return number;
        }
        let integer = arith::convert(self, &llvm::FPTOSI, number, Type::I64);
        let again = arith::convert(self, &llvm::SITOFP, integer, Type::F64);
        let is_whole = self.compare("oeq", [again, number]);
        self.unless(is_whole, fail);
        integer
    }

    /// Ends the program, with the message of `routine` if there is a library.
    pub fn fail(&mut self, routine: &'static str, arguments: &[Value]) {
        if !self.symbols.failures.contains_key(routine) {
            let (name, inputs) = (
                self.symbols.names.fresh("toy_fail"),
                arguments.iter().map(|&each| self.type_of(each)).collect(),
            );
            let (mut e, parameters) = self.helper(&name, inputs);
            e.set_temperature(Temperature::Cold);
            e.call_library(routine, &parameters, None, |_| Vec::new());
            let status = e.c_int(1);
            e.call_outside("exit", &[status], None);
            e.insert(NewOp::new(&llvm::UNREACHABLE));
            self.symbols.failures.insert(routine, name);
        }
        self.call(&self.symbols.failures[routine].clone(), arguments, None);
        self.insert(NewOp::new(&llvm::UNREACHABLE));
    }

    fn text_of(&mut self, op: Op, property: &str) -> Value {
        let text = self.text_property(op, property).map(str::to_owned);
        self.text(text.as_deref())
    }
}

/// Whether a load is of a stack, of which only single layers are used. They need not lie together then.
fn is_read_by_layers(ir: &Ir, load: Op) -> bool {
    let takes_a_layer = |user| {
        ir.view::<Slice>(user)
            .is_some_and(|slice| slice.ranges.first().is_some_and(|range| range.size == 1))
    };
    ir.text_property(load, toy::NAME.name).is_some_and(|name| name.contains('*'))
        && ir
            .users(ir.result(load))
            .all(|user| takes_a_layer(user) || ir.is(user, &memref::DEALLOC))
}
