//! Takes one source to the stage that the options ask for.

use std::io::{self, Write};

use ir_core::Op;
use ir_core::builtin::Module;
use ir_core::text::{ParseOptions, PrintOptions, parse_module, print_module, spell_op};
use toy_ast::{TokenList, ast};
use toy_ir::{CHECK_SHAPES, IrgenOptions};
use toy_source::{Diagnostic, Problems, Source, Span};

use crate::event::Event;
use crate::options::{Language, Options};
use crate::pass_list::ConfiguredPass;
use crate::pipeline::{DIALECTS, LAST_CHAPTER, Stage};
use crate::report::display_name;

pub struct Compiler<'s, 'a> {
    source: &'s Source,
    options: &'a Options,
    passes: Vec<ConfiguredPass>,
    observer: &'a mut dyn FnMut(Event),
}

/// The program at some stage.
pub enum Product<'s> {
    /// The early chapters make nothing of a file without functions.
    Nothing,
    Tokens(TokenList<'s>),
    Tree(ast::Module<'s>),
    Ir(Box<Module>),
}

impl<'s, 'a> Compiler<'s, 'a> {
    pub fn new(
        source: &'s Source,
        options: &'a Options,
        observer: &'a mut dyn FnMut(Event),
    ) -> Self {
        Compiler { source, options, passes: options.pipeline(), observer }
    }

    pub fn compile(&mut self) -> Result<Product<'s>, Problems> {
        let mut product = self.read()?;
        if let Product::Ir(module) = &mut product {
            self.run_passes(module)?;
        }
        Ok(product)
    }

    /// The first half of [`Compiler::compile`]: all that comes before the passes.
    pub fn read(&mut self) -> Result<Product<'s>, Problems> {
        match self.options.language {
            Language::Toy => self.read_toy(),
            Language::Mlir => self.read_mlir(),
        }
    }

    /// The second half.
    pub fn run_passes(&mut self, module: &mut Module) -> Result<(), Problems> {
        module.source = Some(self.source.named(display_name(self.source)));
        (self.observer)(Event::FirstIr(module));
        for step in self.passes.clone() {
            (self.observer)(Event::BeforePass(step.pass, module));
            if let Err(problems) = self.run_pass(&step, module) {
                (self.observer)(Event::FailedPass(step.pass, module));
                return Err(self.with_ops(problems, module));
            }
            (self.observer)(Event::AfterPass(step.pass, module));
        }
        Ok(())
    }

    fn read_toy(&mut self) -> Result<Product<'s>, Problems> {
        let (source, &Options { stage, chapter, .. }) = (self.source, self.options);
        if stage == Stage::Tokens {
            return Ok(Product::Tokens(self.step("Lexer", || TokenList::of(source))?));
        }
        let mut problems = Problems::default();
        let tree = self.step("Parser", || toy_ast::parse(source, &mut problems));
        if !problems.has_errors() {
            (self.observer)(Event::Parsed(&tree));
            if chapter < LAST_CHAPTER && tree.functions().next().is_none() {
                let message = "Parse error: there is no function, and this chapter needs one";
                (self.observer)(Event::Warnings(&[Diagnostic::warning(Span::default(), message)]));
                return Ok(Product::Nothing);
            }
        }
        if stage == Stage::Ast {
            return problems.into_result().map(|()| Product::Tree(tree));
        }

        let options = IrgenOptions { private_functions: chapter >= 4 };
        let module = self.step("MLIRGen", || toy_ir::generate(&tree, options, &mut problems));
        if problems.has_errors() {
            return Err(problems);
        }
        (self.observer)(Event::Warnings(&Vec::from_iter(problems)));
        if !self.checks_shapes_first() {
            self.verify(&module).map_err(|problems| self.with_ops(problems, &module))?;
        }
        Ok(Product::Ir(Box::new(module)))
    }

    fn read_mlir(&mut self) -> Result<Product<'s>, Problems> {
        let (source, allow_unregistered) = (self.source, self.options.allow_unregistered);
        let options = ParseOptions { dialects: DIALECTS, allow_unregistered };
        let module = self.step("Parser", || parse_module(source, options))?;
        self.verify(&module).map_err(|problems| self.with_ops(problems, &module))?;
        Ok(Product::Ir(Box::new(module)))
    }

    fn run_pass(&mut self, step: &ConfiguredPass, module: &mut Module) -> Result<(), Problems> {
        let pass = step.pass;
        module.options = self.options.target.options_with(&step.options);
        self.step(pass.title, || (pass.run)(module))?;
        if pass.only_checks {
            Ok(())
        } else if !self.checks_shapes_first() {
            self.verify(module)
        } else if self.options.verify_each || cfg!(debug_assertions) {
            let blame = format!("the pass `{}` made this invalid IR, which is a bug", pass.name);
            self.verify(module).map_err(|problems| problems.map(|error| error.add_note(&blame)))
        } else {
            Ok(())
        }
    }

    /// Only shapes can be wrong in the IR that toyc makes, and a pass may bring that to light.
    /// `check-shapes` finds all such mistakes at once. Without it, the verifier has to keep watch.
    fn checks_shapes_first(&self) -> bool {
        let mut checks = self.passes.iter().take_while(|step| step.pass.only_checks);
        checks.any(|step| step.pass.name == CHECK_SHAPES.name)
    }

    fn verify(&mut self, module: &Module) -> Result<(), Problems> {
        self.step("Verifier", || ir_core::verify(module))
    }

    fn with_ops(&self, problems: Problems, module: &Module) -> Problems {
        problems.map(|problem| match problem.op.filter(|_| self.options.show_ops) {
            Some(id) => {
                let op = spell_op(module, Op::from_u32(id));
                problem.add_note(&format!("see current operation: {op}"))
            }
            None => problem,
        })
    }

    fn step<T>(&mut self, name: &'static str, work: impl FnOnce() -> T) -> T {
        (self.observer)(Event::StepBegins);
        let result = work();
        (self.observer)(Event::StepEnds(name));
        result
    }
}

impl Product<'_> {
    /// Writes the listing.
    pub fn write(
        &self,
        source: &Source,
        options: PrintOptions,
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match self {
            Product::Nothing => Ok(()),
            Product::Tokens(tokens) => tokens.dump(out),
            Product::Tree(tree) => toy_ast::dump(tree, source, out),
            Product::Ir(module) => print_module(module, source, options, out),
        }
    }

    pub fn into_module(self) -> Option<Module> {
        match self {
            Product::Ir(module) => Some(*module),
            _ => None,
        }
    }
}
