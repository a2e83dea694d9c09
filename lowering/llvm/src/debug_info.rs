//! Line tables, from the ops' locations. There are no variables or types: a Toy value is a tensor
//! that may never be whole in memory.

use inkwell::context::Context;
use inkwell::debug_info::{
    AsDIScope, DIFile, DIFlags, DIFlagsConstants, DILocation, DIScope, DISubprogram,
    DWARFEmissionKind, DWARFSourceLanguage, DebugInfoBuilder, debug_metadata_version,
};
use inkwell::module::{FlagBehavior, Linkage, Module};
use inkwell::values::FunctionValue;
use ir_core::text::{FilePosition, call_stack};
use ir_core::{Ir, Location, Op};
use rustc_hash::FxHashMap;
use toy_source::Source;

/// A location says where the calls were, but not what was called.
const INLINED_NAME: &str = "<inlined>";

/// What the line of an instruction is to be.
pub enum DebugInfo<'a> {
    /// Its line in `source`, whose name is relative to `folder`.
    Lines { source: &'a Source, folder: String },
    /// The id of its op's location. It leads back from optimized LLVM IR to the whole location.
    LocationIds,
}

pub struct LineTables<'a, 'llvm> {
    context: &'llvm Context,
    ir: &'a Ir,
    wanted: &'a DebugInfo<'a>,
    builder: DebugInfoBuilder<'llvm>,
    unit: DIScope<'llvm>,
    /// The function being translated and its file, unless nothing in it has a location.
    function: Option<(DIScope<'llvm>, String)>,
    /// For each file, the scope of the code that was inlined from it.
    inlined: FxHashMap<String, DIScope<'llvm>>,
    /// In the function being translated.
    translated: FxHashMap<Location, DILocation<'llvm>>,
}

impl<'a, 'llvm> LineTables<'a, 'llvm> {
    /// The tables are complete once this is dropped.
    pub fn new(
        context: &'llvm Context,
        module: &Module<'llvm>,
        ir: &'a Ir,
        wanted: &'a DebugInfo<'a>,
    ) -> Self {
        let version = context.i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let (file, folder) = wanted.file_and_folder();
        // DWARF has no code for Toy. With line tables alone LLVM would leave out most functions.
        let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::Full);
        let (builder, unit) = module.create_debug_info_builder(
            true, language, file, folder, "toyc", false, "", 0, "", kind, 0, false, false, "", "",
        );
        let (unit, inlined, translated) =
            (unit.as_debug_info_scope(), Default::default(), Default::default());
        LineTables { context, ir, wanted, builder, unit, function: None, inlined, translated }
    }

    pub fn enter(&mut self, op: Op, function: FunctionValue<'llvm>) {
        self.translated.clear();
        let outermost = |op| self.positions(self.ir.location(op)).pop();
        self.function = self.ir.walk(op).find_map(outermost).map(|at| {
            let name = self.ir.symbol_name(op).unwrap_or_default();
            let is_local = function.get_linkage() != Linkage::External;
            let subprogram = self.subprogram(name, &at.file, at.line, is_local);
            function.set_subprogram(subprogram);
            (subprogram.as_debug_info_scope(), at.file.into_owned())
        });
    }

    /// For an op of the function that was entered last.
    pub fn translate(&mut self, op: Op) -> Option<DILocation<'llvm>> {
        let location = self.ir.location(op);
        if let Some(&known) = self.translated.get(&location) {
            return Some(known);
        }
        let (mut scope, file) = self.function.as_ref().map(|(scope, file)| (*scope, file))?;
        let mut stack = self.positions(location);
        // Line 0 is DWARF's for code that has none.
        let at = stack.pop().unwrap_or(FilePosition { file: file.into(), line: 0, column: 0 });
        if at.file != *file {
            let block = self.builder.create_lexical_block(scope, self.file(&at.file), at.line, 0);
            scope = block.as_debug_info_scope();
        }
        let mut result =
            self.builder.create_debug_location(self.context, at.line, at.column, scope, None);
        for FilePosition { file, line, column } in stack.into_iter().rev() {
            let scope = self.inlined_scope(&file);
            result =
                self.builder.create_debug_location(self.context, line, column, scope, Some(result));
        }
        self.translated.insert(location, result);
        Some(result)
    }

    fn positions(&self, location: Location) -> Vec<FilePosition<'a>> {
        match self.wanted {
            DebugInfo::Lines { source, .. } => call_stack(self.ir, source, location),
            DebugInfo::LocationIds => {
                vec![FilePosition { file: "".into(), line: location.as_u32(), column: 0 }]
            }
        }
    }

    fn inlined_scope(&mut self, file: &str) -> DIScope<'llvm> {
        if !self.inlined.contains_key(file) {
            let scope = self.subprogram(INLINED_NAME, file, 0, true).as_debug_info_scope();
            self.inlined.insert(file.to_owned(), scope);
        }
        self.inlined[file]
    }

    fn subprogram(&self, name: &str, file: &str, line: u32, is_local: bool) -> DISubprogram<'llvm> {
        let (file, flags) = (self.file(file), DIFlags::ZERO);
        let ty = self.builder.create_subroutine_type(file, None, &[], flags);
        self.builder.create_function(
            self.unit, name, None, file, line, ty, is_local, true, line, flags, false,
        )
    }

    fn file(&self, name: &str) -> DIFile<'llvm> {
        self.builder.create_file(name, self.wanted.file_and_folder().1)
    }
}

impl DebugInfo<'_> {
    fn file_and_folder(&self) -> (&str, &str) {
        match self {
            DebugInfo::Lines { source, folder } => (source.name(), folder),
            DebugInfo::LocationIds => ("locations", ""),
        }
    }
}

/// The location of each line of LLVM IR that was made with [`DebugInfo::LocationIds`].
pub fn locations_of_lines(text: &str) -> Vec<Location> {
    let ids: FxHashMap<&str, u32> = (text.lines())
        .filter_map(|line| {
            let (node, definition) = line.strip_prefix('!')?.split_once(" = ")?;
            let (_, id) = definition.rsplit_once("line: ")?;
            Some((node, id.split(',').next()?.parse().ok()?))
        })
        .collect();
    let location = |line: &str| {
        let (_, rest) = line.rsplit_once(" !dbg !")?;
        ids.get(rest.split([',', ' ']).next()?).copied().map(Location::from_u32)
    };
    text.lines().map(|line| location(line).unwrap_or(Location::UNKNOWN)).collect()
}
