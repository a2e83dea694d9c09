//! Works out shapes in one forward walk.
//!
//! `check-shapes` runs first and changes nothing. It follows calls, so it finds every mismatch
//! before folding or dead code removal can hide one, and knows the calls that led there.
//! `toy-shape-inference` runs after inlining, and writes the shapes into the types.

use std::path::PathBuf;

use ir_core::builtin::Module;
use ir_core::passes::Pass;
use ir_core::{Attribute, CallGraph, EntitySet, Ir, Op, SecondaryMap, Traits, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use toy_source::wording::counted;
use toy_source::{Diagnostic, Problems, Span};

use crate::dialect::shapes;
use crate::dialect::{self, CONSTANT, FUNC, LOAD, RETURN, SAVE, StructAccess};
use crate::files::{Files, files_of};

pub static CHECK_SHAPES: Pass = Pass::check(
    "check-shapes",
    "CheckShapes",
    "follows calls, and refuses shapes that do not fit",
    check,
);

pub static INFER_SHAPES: Pass =
    Pass::new("toy-shape-inference", "ShapeInferencePass", "writes shapes into the types", infer);

fn check(module: &mut Module) -> Result<(), Problems> {
    let graph = CallGraph::of(module)?;
    graph.check_inlined_size(&module.ir)?;
    let disk = files_of(module);
    let mut analysis = Analysis::new(&mut module.ir, &*disk);
    for &function in graph.callees_first().iter().rev() {
        if !analysis.ir.is(function, &FUNC) {
            continue;
        }
        if !analysis.ir.is_private(function) {
            analysis.root(function, Some(&graph));
        } else if !analysis.visited.contains(function) {
            // Nothing runs it, so nothing has limited how many calls it leads to.
            analysis.root(function, None);
        }
    }
    analysis.problems.into_result()
}

fn infer(module: &mut Module) -> Result<(), Problems> {
    let functions = module.ops_of(&FUNC);
    let disk = files_of(module);
    let mut analysis = Analysis::new(&mut module.ir, &*disk);
    for function in functions {
        analysis.root(function, None);
        let Analysis { ir, known, .. } = &mut analysis;
        // The type of a call or a field must stay as the function or the struct declares it.
        let is_free =
            |&op: &Op| ir.def(op).infer_shape.is_some() || ir.is(op, &CONSTANT) || ir.is(op, &LOAD);
        let results: Vec<Value> =
            ir.body_ops(function).filter(is_free).map(|op| ir.result(op)).collect();
        for result in results {
            if let Known::Tensor(tensor) = known[result] {
                ir.set_type(result, tensor.ty);
            }
        }
    }
    analysis.problems.into_result()
}

#[derive(Clone, Copy)]
struct KnownTensor {
    ty: Type,
    origin: Span,
}

/// What is known of a value.
#[derive(Clone, Copy, Default)]
enum Known {
    /// It depends on an unknown argument, or on an op that has been reported.
    #[default]
    Nothing,
    Tensor(KnownTensor),
    /// A struct, which is always some constant.
    Struct(Attribute, Span),
}

struct Analysis<'ir> {
    ir: &'ir mut Ir,
    disk: &'ir dyn Files,
    /// Without recursion no function is active twice, so one table serves all calls.
    known: SecondaryMap<Value, Known>,
    /// The calls being followed, outermost first.
    calls: Vec<Op>,
    visited: EntitySet<Op>,
    /// What each file holds at this point of the run. `None` in code that does not run.
    files: Option<FxHashMap<PathBuf, Known>>,
    /// A function that is called wrongly many times in the same way is one mistake.
    reported: FxHashSet<(Op, String)>,
    problems: Problems,
}

impl<'ir> Analysis<'ir> {
    fn new(ir: &'ir mut Ir, disk: &'ir dyn Files) -> Self {
        Analysis {
            ir,
            disk,
            known: SecondaryMap::new(),
            calls: Vec::new(),
            visited: EntitySet::new(),
            files: None,
            reported: FxHashSet::default(),
            problems: Problems::default(),
        }
    }

    fn root(&mut self, function: Op, graph: Option<&CallGraph>) {
        self.files = (self.ir.symbol_name(function) == Some(crate::MAIN)).then(FxHashMap::default);
        self.function(function, &[], graph);
    }

    /// Returns what is known of the result. Calls are followed if there is a `graph`.
    fn function(&mut self, function: Op, arguments: &[Known], graph: Option<&CallGraph>) -> Known {
        self.visited.insert(function);
        let body = self.ir.body(function).expect("a verified `toy.func` has a body");
        for (index, parameter) in self.ir.arguments(body).enumerate() {
            let call = self.calls.last().copied().unwrap_or(function);
            self.learn(call, parameter, arguments.get(index).copied().unwrap_or_default());
        }
        let mut cursor = self.ir.first_op(body);
        while let Some(op) = cursor {
            if self.ir.is(op, &RETURN) {
                let returned = self.ir.operands(op).next();
                return returned.map_or(Known::Nothing, |value| self.known[value]);
            }
            let known = match graph.and_then(|graph| graph.callee(self.ir, op)) {
                Some(callee) => self.call(op, callee, graph),
                None if dialect::accesses_file(self.ir, op) => self.access_file(op),
                None => self.result_of(op),
            };
            for result in self.ir.results(op) {
                self.learn(op, result, known);
            }
            cursor = self.ir.next_op(op);
        }
        Known::Nothing
    }

    fn call(&mut self, call: Op, callee: Op, graph: Option<&CallGraph>) -> Known {
        let arguments: SmallVec<_, 2> = self.ir.operands(call).map(|a| self.known[a]).collect();
        self.calls.push(call);
        let result = crate::with_stack(|| self.function(callee, &arguments, graph));
        self.calls.pop();
        result
    }

    /// A load gives what was saved last, or else what is in the file now.
    fn access_file(&mut self, op: Op) -> Known {
        let Some(files) = &mut self.files else { return Known::Nothing };
        let path = dialect::path(self.ir, op).to_owned();
        let file = self.disk.identity(&path);
        if self.ir.is(op, &SAVE) {
            files.insert(file, self.known[self.ir.operand(op, 0)]);
            return Known::Nothing;
        }
        if let Some(&known) = files.get(&file) {
            return known;
        }
        // A listing that gives the shape can be compiled without the file.
        if self.ir.result_type(op) != Type::UNRANKED_TENSOR {
            return Known::Nothing;
        }
        match self.disk.describe(&path, None) {
            Ok(crate::StoredTensor { shape, .. }) => {
                let loaded =
                    KnownTensor { ty: self.ir.tensor_type(&shape), origin: self.ir.span(op) };
                *files.entry(file).or_insert(Known::Tensor(loaded))
            }
            Err(crate::Unloadable { reason, .. }) => {
                self.report(op, self.ir.error(op, format!("cannot load `{path}`: {reason}")))
            }
        }
    }

    fn result_of(&mut self, op: Op) -> Known {
        let ir = &*self.ir;
        if let Some(value) = ir.property(op, "value").filter(|_| ir.has(op, Traits::CONSTANT)) {
            return constant(ir, value, ir.span(op));
        }
        if let Some(StructAccess { input, index }) = ir.view(op)
            && let Known::Struct(fields, origin) = self.known[input]
        {
            return ir.as_array(fields).map_or(Known::Nothing, |f| constant(ir, f[index], origin));
        }
        let operands = ir.operands(op).map(|operand| match self.known[operand] {
            Known::Tensor(tensor) => Some(tensor),
            _ => None,
        });
        let Some(operands) = operands.collect::<Option<SmallVec<_, 2>>>() else {
            return Known::Nothing;
        };
        if ir.def(op).infer_shape.is_none() {
            return Known::Nothing;
        }
        let shapes: SmallVec<_, 2> = operands.iter().filter_map(|each| ir.shape(each.ty)).collect();
        let inferred =
            shapes::infer(ir, op, &ir_core::Operands { shapes: &shapes, numbers: &|_| None })
                .map_err(|mismatch| {
                    shapes::explain(ir, op, mismatch, |at| (shapes[at], operands[at].origin))
                });
        drop(shapes);
        match inferred {
            Ok(shape) => {
                let origin = ir.span(op);
                Known::Tensor(KnownTensor { ty: self.ir.tensor_type(&shape), origin })
            }
            Err(error) => self.report(op, error),
        }
    }

    /// Records `known` for `value`, whose own type has the last word. `op` is to blame if they
    /// disagree.
    fn learn(&mut self, op: Op, value: Value, mut known: Known) {
        let ir = &*self.ir;
        let ty = self.ir.type_of(value);
        if ty != Type::UNRANKED_TENSOR
            && let Some(declared) = ir.shape(ty)
            && !matches!(known, Known::Tensor(tensor) if tensor.ty == ty)
        {
            let as_declared = Known::Tensor(KnownTensor { ty, origin: ir.value_span(value) });
            if let Known::Tensor(tensor) = known {
                let actual = ir.shape(tensor.ty).unwrap_or_default();
                let mismatch = shapes::contradiction(actual, declared);
                self.report(op, shapes::explain(ir, op, mismatch, |_| (actual, tensor.origin)));
            }
            known = as_declared;
        }
        self.known[value] = known;
    }

    fn report(&mut self, op: Op, error: Diagnostic) -> Known {
        if !self.problems.is_full() && self.reported.insert((op, error.message.clone())) {
            self.problems.push(self.with_calls(Diagnostic { op: Some(op.as_u32()), ..error }));
        }
        Known::Nothing
    }

    /// Labels the calls that led here: all of a short chain, both ends of a long one.
    fn with_calls(&self, mut error: Diagnostic) -> Diagnostic {
        const AT_EACH_END: usize = 4;
        let (outer, rest) = self.calls.split_at(self.calls.len().min(AT_EACH_END));
        let (hidden, inner) = rest.split_at(rest.len().saturating_sub(AT_EACH_END));
        for &call in outer.iter().chain(inner) {
            let callee = self.ir.used_symbol(call).unwrap_or_default();
            let text = format!("reached through this call to `{callee}`");
            error = error.label(self.ir.span(call), text);
        }
        if hidden.is_empty() {
            return error;
        }
        error.note(format!("not shown: {} between these", counted(hidden.len(), "more call")))
    }
}

fn constant(ir: &Ir, value: Attribute, origin: Span) -> Known {
    match ir.as_dense(value) {
        Some((ty, _)) => Known::Tensor(KnownTensor { ty, origin }),
        None => Known::Struct(value, origin),
    }
}
