//! The walk of `check-shapes`, keeping every shape that it meets, for an editor.

use ir_core::builtin::Module;
use ir_core::{CallGraph, Op, SecondaryMap, SymbolTable, Type, Value};
use smallvec::SmallVec;
use toy_source::{Diagnostic, Problems};

use super::analysis::{Analysis, Known, KnownTensor};
use super::loads::within_limits;
use super::values::Contents;
use crate::dialect::{field_types, is_tensor, struct_type};
use crate::files::{Files, Unloadable};
use crate::parameters::{Argument, MAIN};

/// The shapes that are shown for one value. One more is kept, to tell that some are left out.
pub const MAX_SHAPES: usize = 6;
/// A struct with more fields, nested ones included, would not fit beside a line of code.
const MAX_FIELDS: usize = 24;

/// The types of each value, in the order of the calls. A struct's has the shapes of its fields.
pub type Seen = SecondaryMap<Value, SmallVec<Type, 2>>;

/// `arguments` are those of `main`. Nothing is assumed of one that is `None`.
pub fn see_shapes(
    module: &mut Module,
    files: &dyn Files,
    arguments: &[Option<&Argument>],
) -> Result<(Seen, Problems), Problems> {
    let graph = CallGraph::of(module)?;
    graph.check_inlined_size(&module.ir)?;
    let main = SymbolTable::of(&module.ir, module.op).get(MAIN);
    let mut analysis = Analysis::new(&mut module.ir, files);
    analysis.seen = Some(Seen::new());
    if let Some(main) = main {
        let body = analysis.ir.body(main).expect("a `toy.func` has a body");
        for (parameter, argument) in analysis.ir.arguments(body).zip(arguments) {
            let argument =
                argument.filter(|_| is_tensor(analysis.ir, analysis.ir.type_of(parameter)));
            let known = argument.map_or(Known::Nothing, |it| analysis.bind(main, parameter, it));
            analysis.main_arguments.push(known);
        }
    }
    analysis.all_functions(&graph);
    Ok((analysis.seen.unwrap_or_default(), analysis.problems))
}

impl Analysis<'_> {
    #[cold]
    pub fn see(&mut self, value: Value, known: Known) {
        let ty = self.shaped(known, self.ir.type_of(value), &mut { MAX_FIELDS });
        let (Some(ty), Some(seen)) = (ty, &mut self.seen) else { return };
        if seen[value].len() <= MAX_SHAPES && !seen[value].contains(&ty) {
            seen[value].push(ty);
        }
    }

    /// `ty` with the shapes that are known.
    fn shaped(&mut self, known: Known, ty: Type, fields_left: &mut usize) -> Option<Type> {
        match known {
            Known::Nothing => return None,
            Known::Tensor(tensor) => return Some(tensor.ty),
            Known::Literal(..) | Known::Struct(_) => {}
        }
        *fields_left = fields_left.checked_sub(field_types(self.ir, ty)?.len())?;
        let mut types: Vec<Type> = field_types(self.ir, ty)?.collect();
        for (index, ty) in types.iter_mut().enumerate() {
            let field = self.field(known, index);
            *ty = self.shaped(field, *ty, fields_left).unwrap_or(Type::UNRANKED_TENSOR);
        }
        Some(struct_type(self.ir, types))
    }

    fn bind(&mut self, main: Op, parameter: Value, argument: &Argument) -> Known {
        let origin = self.ir.value_span(parameter);
        match argument {
            Argument::Number(number) => {
                let ty = self.ir.tensor_type(&[]);
                let value = self.ir.dense_attribute(ty, &[*number]);
                Known::Tensor(KnownTensor { ty, origin, contents: Contents::Literal(value) })
            }
            Argument::File(path) => match self.files.describe(path, None).and_then(within_limits) {
                Ok(tensor) => {
                    let ty = self.ir.tensor_type(&tensor.shape);
                    Known::Tensor(KnownTensor { ty, origin, contents: Contents::Open })
                }
                Err(Unloadable { reason, help }) => {
                    let error =
                        Diagnostic::error(origin, format!("cannot load `{path}`: {reason}"));
                    self.report(main, error.maybe_help(help))
                }
            },
        }
    }
}
