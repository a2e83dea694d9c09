//! What an editor can learn of a program's values, even if the program has errors.

use ir_core::{Ir, SymbolTable, Type};
use itertools::Itertools;
use toy_ast::ast;
use toy_source::wording::spell_shape;
use toy_source::{Problems, Span};

use crate::dialect::field_types;
use crate::entry_point::check_main;
use crate::files::Files;
use crate::irgen::{IrgenOptions, Noted, Notes, generate_noting};
use crate::parameters::{Argument, MAIN};
use crate::shape_inference::{MAX_SHAPES, Seen, see_shapes};

pub struct Inspection {
    pub values: Vec<Noted>,
    /// Each name after a dot, and the position of its struct among those of the program.
    pub fields: Vec<(Span, usize)>,
    ir: Ir,
    seen: Seen,
}

impl Inspection {
    /// A parameter of `main` that `arguments` do not name has no shape, and causes no error.
    pub fn of(
        program: &ast::Module,
        files: &dyn Files,
        arguments: &[(String, Argument)],
        problems: &mut Problems,
    ) -> Inspection {
        let mut notes = Notes::default();
        let options = IrgenOptions { private_functions: true };
        let mut module = generate_noting(program, options, Some(&mut notes), problems);

        let main = program.functions().find(|function| function.name.text == MAIN);
        let argument = |parameter: &ast::Binding| {
            arguments.iter().find(|(name, _)| name == parameter.name.text).map(|(_, value)| value)
        };
        let arguments = main.iter().flat_map(|main| &main.parameters).map(argument).collect_vec();
        let (seen, mismatches) = see_shapes(&mut module, files, &arguments)
            .unwrap_or_else(|refusal| (Seen::new(), refusal));
        // What was skipped for an earlier error may be what makes the shapes fit.
        if !problems.has_errors() {
            problems.extend(mismatches);
            if SymbolTable::of(&module.ir, module.op).get(MAIN).is_some() {
                problems.extend(check_main(&module).err());
            }
        }
        Inspection { values: notes.values, fields: notes.fields, ir: module.ir, seen }
    }

    /// `2x3`, `{2x3, scalar}` for a struct, or `2x3 | 4` where calls differ.
    pub fn shapes(&self, noted: &Noted) -> Option<String> {
        let types = &self.seen[noted.value];
        if types.is_empty() {
            return self.ir.shape(self.ir.type_of(noted.value)).map(spell_shape);
        }
        let shown = types.iter().take(MAX_SHAPES).map(|&ty| self.spell(ty));
        Some(shown.chain((types.len() > MAX_SHAPES).then(|| "...".to_owned())).join(" | "))
    }

    fn spell(&self, ty: Type) -> String {
        match field_types(&self.ir, ty) {
            Some(fields) => format!("{{{}}}", fields.map(|field| self.spell(field)).join(", ")),
            None => self.ir.shape(ty).map_or_else(|| "?".to_owned(), spell_shape),
        }
    }
}
