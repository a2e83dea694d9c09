//! The walk through a function, and through the functions that it calls.

use std::path::PathBuf;

use ir_core::{
    Attribute, Block, CallGraph, EntitySet, Ir, Numbers, Op, SecondaryMap, Traits, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use toy_source::wording::counted;
use toy_source::{Diagnostic, Problems, Span, limits};

use super::values::{Contents, Recipes};
use crate::dialect::{self, STRUCT, StructAccess, is_control, shapes};
use crate::files::{Files, NarrowFloat};

/// What is known of a value.
#[derive(Clone, Copy, Default)]
pub enum Known {
    /// It depends on an unknown argument, or on an op that has been reported.
    #[default]
    Nothing,
    Tensor(KnownTensor),
    /// A struct literal, and the op that made it.
    Literal(Attribute, Op),
    /// A computed struct, whose fields start here in [`Analysis::fields`].
    Struct(u32),
}

#[derive(Clone, Copy)]
pub struct KnownTensor {
    /// A ranked tensor type.
    pub ty: Type,
    /// Where the tensor was made.
    pub origin: Span,
    pub contents: Contents,
}

/// Something besides a type that is to be written into the IR.
pub enum Finding {
    /// An operand of the op is to be a constant.
    Operand(Op, Value, Numbers),
    /// The op itself is.
    Result(Op, Numbers),
    /// The op is an update, whose value may have more dimensions than the part.
    Update(Op),
    /// The op is a load from narrower floats.
    Stored(Op, NarrowFloat),
}

/// A file, and the name of a tensor in it.
pub type FileKey = (PathBuf, Option<String>);

pub struct Analysis<'a> {
    pub ir: &'a mut Ir,
    pub files: &'a dyn Files,
    /// Without recursion no function is active twice, so one table serves all calls.
    pub known: SecondaryMap<Value, Known>,
    pub recipes: Recipes,
    /// What each file holds at this point of the run. `None` in code that does not run.
    pub in_files: Option<FxHashMap<FileKey, (Known, Option<NarrowFloat>)>>,
    /// `None` if the IR is only being checked.
    pub findings: Option<Vec<Finding>>,
    pub visited: EntitySet<Op>,
    pub problems: Problems,
    /// For an editor, which leaves the parameters of `main` in the IR.
    pub main_arguments: Vec<Known>,
    /// For an editor: the types that each value has had, over all calls.
    pub seen: Option<SecondaryMap<Value, SmallVec<Type, 2>>>,
    fields: Vec<Known>,
    /// Calls are followed if there is one.
    graph: Option<&'a CallGraph>,
    /// The calls being followed, outermost first.
    calls: Vec<Op>,
    /// A function that is called wrongly many times in the same way is one mistake.
    reported: FxHashSet<(Op, String)>,
}

impl<'a> Analysis<'a> {
    pub fn new(ir: &'a mut Ir, files: &'a dyn Files) -> Self {
        Analysis {
            ir,
            files,
            known: SecondaryMap::new(),
            recipes: Recipes::default(),
            in_files: None,
            findings: None,
            visited: EntitySet::new(),
            problems: Problems::default(),
            main_arguments: Vec::new(),
            seen: None,
            fields: Vec::new(),
            graph: None,
            calls: Vec::new(),
            reported: FxHashSet::default(),
        }
    }

    /// Callers go first, so that a function is seen with their shapes if it is called at all.
    pub fn all_functions(&mut self, graph: &'a CallGraph) {
        for &function in graph.callees_first().iter().rev() {
            if !self.ir.is(function, &dialect::FUNC) {
                continue;
            }
            if !self.ir.is_private(function) {
                self.root(function, Some(graph));
            } else if !self.visited.contains(function) {
                // Nothing runs it, so nothing has limited how many calls it leads to.
                self.root(function, None);
            }
        }
    }

    pub fn root(&mut self, function: Op, graph: Option<&'a CallGraph>) {
        let is_main = self.ir.symbol_name(function) == Some(crate::MAIN);
        self.in_files = is_main.then(FxHashMap::default);
        self.graph = graph;
        let arguments = if is_main { std::mem::take(&mut self.main_arguments) } else { Vec::new() };
        self.function(function, &arguments);
    }

    /// Returns what is known of the result.
    fn function(&mut self, function: Op, arguments: &[Known]) -> Known {
        self.visited.insert(function);
        let body = self.ir.body(function).expect("a verified `toy.func` has a body");
        for (index, parameter) in self.ir.arguments(body).enumerate() {
            let call = self.calls.last().copied().unwrap_or(function);
            self.learn(call, parameter, arguments.get(index).copied().unwrap_or_default());
        }
        let terminator = self.block(body);
        self.ir.operands(terminator).next().map_or(Known::Nothing, |value| self.known[value])
    }

    /// Returns the terminator.
    pub fn block(&mut self, block: Block) -> Op {
        let mut cursor = self.ir.first_op(block);
        while let Some(op) = cursor {
            cursor = self.ir.next_op(op);
            if cursor.is_none() {
                return op;
            }
            if is_control(self.ir.def(op)) {
                crate::with_stack(|| self.control(op));
                continue;
            }
            let known = match self.graph.and_then(|graph| graph.callee(self.ir, op)) {
                Some(callee) => self.call(op, callee),
                None if self.ir.def(op).infer_shape.is_some() => self.apply_rule(op),
                None if dialect::accesses_file(self.ir, op) => self.access_file(op),
                None => self.literal_or_struct(op),
            };
            for result in self.ir.results(op) {
                self.learn(op, result, known);
            }
        }
        unreachable!("a verified block ends in a terminator")
    }

    fn call(&mut self, call: Op, callee: Op) -> Known {
        let arguments: SmallVec<_, 2> = self.ir.operands(call).map(|a| self.known[a]).collect();
        self.calls.push(call);
        let result = crate::with_stack(|| self.function(callee, &arguments));
        self.calls.pop();
        result
    }

    fn literal_or_struct(&mut self, op: Op) -> Known {
        let ir = &*self.ir;
        if let Some(value) = ir.property(op, "value").filter(|_| ir.has(op, Traits::CONSTANT)) {
            return literal(ir, value, op);
        }
        if ir.is(op, &STRUCT) {
            let first = self.fields.len();
            self.fields.extend(ir.operands(op).map(|field| self.known[field]));
            return Known::Struct(first as u32);
        }
        let Some(StructAccess { input, index }) = ir.view(op) else { return Known::Nothing };
        self.field(self.known[input], index)
    }

    pub fn field(&self, whole: Known, index: usize) -> Known {
        let ir = &*self.ir;
        match whole {
            Known::Literal(fields, origin) => ir
                .as_array(fields)
                .map_or(Known::Nothing, |fields| literal(ir, fields[index], origin)),
            Known::Struct(first) => self.fields[first as usize + index],
            _ => Known::Nothing,
        }
    }

    pub fn tensor(&self, value: Value) -> Option<KnownTensor> {
        if let Known::Tensor(tensor) = self.known[value] { Some(tensor) } else { None }
    }

    pub fn shape(&self, tensor: KnownTensor) -> &[u64] {
        self.ir.shape(tensor.ty).unwrap_or_default()
    }

    /// Records `known` for `value`, whose own type has the last word. `op` is to blame if they
    /// disagree.
    pub fn learn(&mut self, op: Op, value: Value, mut known: Known) {
        let ir = &*self.ir;
        let ty = ir.type_of(value);
        if ty != Type::UNRANKED_TENSOR
            && let Some(declared) = ir.shape(ty)
            && !matches!(known, Known::Tensor(tensor) if tensor.ty == ty)
        {
            let origin = ir.value_span(value);
            if let Known::Tensor(tensor) = known {
                let actual = self.shape(tensor);
                let mismatch = shapes::contradiction(actual, declared);
                self.report(op, shapes::explain(ir, op, mismatch, |_| (actual, tensor.origin)));
            }
            known = Known::Tensor(KnownTensor { ty, origin, contents: Contents::Open });
        }
        self.known[value] = known;
        if self.seen.is_some() {
            self.see(value, known);
        }
    }

    pub fn note(&mut self, finding: Finding) {
        if let Some(all) = &mut self.findings {
            all.push(finding);
        }
    }

    pub fn report(&mut self, op: Op, error: Diagnostic) -> Known {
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

fn literal(ir: &Ir, value: Attribute, op: Op) -> Known {
    let Some((ty, _)) = ir.as_dense(value) else { return Known::Literal(value, op) };
    let is_small = ir.element_count(ty).is_some_and(|count| count <= limits::KNOWN_ELEMENTS);
    let contents = if is_small { Contents::Literal(value) } else { Contents::TooLarge(op) };
    Known::Tensor(KnownTensor { ty, origin: ir.span(op), contents })
}
