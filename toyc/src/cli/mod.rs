//! The command line, which follows LLVM's habits: a long flag takes one dash or two.

mod bindings;
mod editing;
mod mlir_flags;
mod values;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clap::builder::PossibleValuesParser;
use clap::error::ErrorKind;
use clap::{ArgAction, CommandFactory, FromArgMatches, ValueHint};
use clap_complete::Shell;
use itertools::Itertools;
use toy_driver::pass_list::ConfiguredPass;
use toy_driver::pipeline::{LAST_CHAPTER, Stage};
use toy_driver::report::ErrorFormat;
use toy_driver::{Language, Options};

use self::bindings::Binding;
pub use self::editing::EditingCommand;
pub use self::mlir_flags::MlirFlags;
use self::values::{PassList, PassListParser, one_of, with_two_dashes};
use crate::target::{self, HAS_LLVM, NATIVE, needs_llvm};

const EXAMPLES: &str = "\
Examples:
  toyc a.toy                            run a program
  toyc a.toy -emit=mlir -opt            print its optimized IR
  toyc a.toy -emit=html -opt -o a.html  show each pass on a web page
  toyc a.toy -emit=exe -opt -o a        make an executable
  toyc a.mlir --passes=inline,cse       run two passes on MLIR text
  toyc a.toy --chapter 3 -emit=mlir     do as the tutorial's toyc-ch3

Long flags take one dash or two: -emit=mlir is --emit=mlir.";

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} ({})", env!("CARGO_PKG_VERSION"), target::llvm_version()));

/// A compiler for Toy, the tensor language of the MLIR tutorial.
#[derive(clap::Parser)]
#[command(name = "toyc", bin_name = "toyc", version = VERSION.as_str(), args_override_self = true)]
#[command(after_help = EXAMPLES, disable_help_flag = true, disable_version_flag = true)]
pub struct Arguments {
    /// The program, or `-` for standard input
    #[arg(default_value = "-", hide_default_value = true, value_hint = ValueHint::FilePath)]
    pub file: PathBuf,

    /// Give a parameter of `main` a number or a .npy file
    #[arg(value_name = "NAME=VALUE", value_parser = bindings::parse)]
    pub bindings: Vec<Binding>,

    /// Print this stage. Without it, optimize and run
    #[arg(long, value_name = "STAGE", value_parser = one_of::<Stage>())]
    emit: Option<Stage>,

    /// Optimize
    #[arg(long)]
    opt: bool,

    /// Add line tables for a debugger to native code
    #[arg(short = 'g', long, alias = "g")]
    pub debug_info: bool,

    /// Write the result to a file
    #[arg(short, long = "output", alias = "o", value_name = "FILE")]
    pub output: Option<PathBuf>,

    /// The input's language, if its name does not say
    #[arg(short = 'x', long = "language", alias = "x", value_parser = one_of::<Language>())]
    language: Option<Language>,

    /// Behave as this chapter of the tutorial
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=i64::from(LAST_CHAPTER)))]
    pub chapter: Option<u8>,

    /// Run just these passes, and print the IR
    #[arg(long, alias = "pass-pipeline", value_name = "PASS,...")]
    #[arg(value_parser = PassListParser, hide_possible_values = true)]
    passes: Option<Vec<PassList>>,

    /// The CPU to generate code for, such as x86-64, x86-64-v3 or znver4
    #[arg(long, value_name = "CPU", default_value = NATIVE, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(target::cpu_names()))]
    pub target_cpu: String,

    /// How to show errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human", value_parser = one_of::<ErrorFormat>())]
    pub error_format: ErrorFormat,

    #[command(flatten, next_help_heading = "For editing")]
    editing: editing::EditingFlags,

    #[command(flatten, next_help_heading = "As in MLIR (dumps and reports go to stderr)")]
    pub mlir: MlirFlags,

    #[command(flatten, next_help_heading = "About toyc")]
    pub manuals: ManualFlags,
}

#[derive(clap::Args, Default, PartialEq)]
#[group(multiple = false)]
pub struct ManualFlags {
    /// List the passes
    #[arg(long)]
    pub list_passes: bool,

    /// Print completions for a shell, such as bash or zsh
    #[arg(long, value_name = "SHELL", hide_possible_values = true)]
    pub completions: Option<Shell>,

    /// Print the man page
    #[arg(long)]
    pub man_page: bool,

    /// Write the run-time library: shared for `lli -load`, or an object to link
    #[arg(long, value_name = "FORM", requires = "output", hide_short_help = true)]
    pub runtime_library: Option<LibraryForm>,

    /// Print this help
    // Clap's long help takes several screens.
    #[arg(short, long, action = ArgAction::HelpShort)]
    help: (),

    /// Print a longer help, with all of MLIR's flags
    #[arg(long, action = ArgAction::HelpLong)]
    help_hidden: (),

    /// Print the version, and LLVM's
    #[arg(short = 'V', long, action = ArgAction::Version)]
    version: (),
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum LibraryForm {
    Shared,
    Object,
}

impl Arguments {
    pub fn read(words: impl IntoIterator<Item = OsString>) -> Result<Arguments, clap::Error> {
        let mut command = Arguments::command();
        let words = with_two_dashes(words);
        let called_as = words.first().and_then(|program| chapter_in_name(Path::new(program)));
        let mut arguments = Arguments::from_arg_matches(&command.try_get_matches_from_mut(words)?)?;
        if arguments.manuals.runtime_library.is_some() && !HAS_LLVM {
            return Err(command.error(ErrorKind::InvalidValue, needs_llvm("--runtime-library")));
        }
        if arguments.manuals != ManualFlags::default() {
            return Ok(arguments);
        }
        if let Some(word) = arguments.file.to_str().filter(|word| bindings::split(word).is_some())
            && !arguments.file.exists()
        {
            let message = format!(
                "there is no file `{word}`; name the program, or `-`, before any NAME=VALUE"
            );
            return Err(command.error(ErrorKind::InvalidValue, message));
        }
        arguments.chapter = arguments.chapter.or(called_as);
        match arguments.conflict() {
            Some(message) => Err(command.error(ErrorKind::ArgumentConflict, message)),
            None => Ok(arguments),
        }
    }

    /// Where compiling ends. A page goes as far as the chapter or `--passes` does.
    pub fn stage(&self) -> Stage {
        match self.emit {
            None | Some(Stage::Html) if self.passes.is_some() => Stage::Mlir,
            None if HAS_LLVM => Stage::Jit,
            None => Stage::Interpret,
            Some(Stage::Html) => {
                match toy_driver::explorer::last_stage(self.behaves_as_chapter()) {
                    Stage::Llvm if !HAS_LLVM => Stage::MlirLlvm,
                    stage => stage,
                }
            }
            Some(stage) => stage,
        }
    }

    pub fn wants_page(&self) -> bool {
        self.emit == Some(Stage::Html)
    }

    pub fn optimizes(&self) -> bool {
        self.opt || self.emit.is_none()
    }

    fn behaves_as_chapter(&self) -> u8 {
        self.chapter.unwrap_or(LAST_CHAPTER)
    }

    pub fn language(&self) -> Language {
        let is_mlir =
            self.file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("mlir"));
        self.language.unwrap_or(if is_mlir { Language::Mlir } else { Language::Toy })
    }

    pub fn options(&self) -> Options {
        Options {
            language: self.language(),
            stage: self.stage(),
            optimize: self.optimizes(),
            chapter: self.behaves_as_chapter(),
            passes: self.passes(),
            target: target::of_cpu(&self.target_cpu),
            allow_unregistered: self.mlir.allow_unregistered,
            verify_each: self.mlir.verify_each == Some(true),
            show_ops: self.mlir.show_ops == Some(true),
        }
    }

    fn passes(&self) -> Option<Vec<ConfiguredPass>> {
        Some(self.passes.as_ref()?.iter().flat_map(|list| list.0.clone()).collect())
    }

    /// The flags that chose the passes.
    pub fn pipeline_flags(&self) -> String {
        let mut flags = Vec::new();
        if let Some(chapter) = self.chapter {
            flags.push(format!("--chapter {chapter}"));
        }
        if self.opt {
            flags.push("-opt".to_owned());
        }
        if let Some(passes) = self.passes() {
            flags.push(format!("--passes={}", passes.iter().format(",")));
        }
        flags.join(" ")
    }

    /// Why the flags do not go together, if they do not.
    fn conflict(&self) -> Option<String> {
        let stage = self.stage();
        if let Some(name) = self.bindings.iter().map(|(name, _)| name).duplicates().next() {
            return Some(format!("`{name}` is given a value twice"));
        }
        let emit = format!("-emit={}", <&str>::from(stage));
        if self.passes.is_some() && (stage != Stage::Mlir || self.opt) {
            let advice = "drop -opt, and any -emit but mlir or html";
            return Some(format!("--passes runs just the passes it names: {advice}"));
        }
        if stage <= Stage::Ast && self.language() == Language::Mlir {
            let asker = if self.wants_page() { "chapter 1" } else { &emit };
            return Some(format!("{asker} needs Toy source, but the input is MLIR"));
        }
        if stage >= Stage::Llvm && !HAS_LLVM {
            let instead =
                if stage == Stage::Jit { ". -emit=interpret runs the program" } else { "" };
            return Some(needs_llvm(&emit) + instead);
        }
        let needs_file = stage == Stage::Exe || stage == Stage::Obj && io::stdout().is_terminal();
        if needs_file && self.output.is_none() {
            return Some(format!("{emit} needs a file to write: add -o FILE"));
        }
        if stage == Stage::Jit && self.targets_wider_vectors() {
            let cpu = &self.target_cpu;
            return Some(format!("this machine cannot run code for {cpu}: add -emit=exe"));
        }
        let chapter = self.behaves_as_chapter();
        let needed = stage.chapter();
        if chapter >= needed {
            return None;
        }
        Some(if self.emit.is_none() && self.passes.is_none() {
            format!("chapter {chapter} needs -emit: running a program comes in chapter {needed}")
        } else {
            format!("chapter {chapter} has no {emit}: it comes in chapter {needed}")
        })
    }

    fn targets_wider_vectors(&self) -> bool {
        self.target_cpu != NATIVE
            && target::of_cpu(&self.target_cpu).lanes > target::of_cpu(NATIVE).lanes
    }
}

/// 3 for `toyc-ch3`.
fn chapter_in_name(program: &Path) -> Option<u8> {
    let chapter = program.file_stem()?.to_str()?.strip_prefix("toyc-ch")?.parse().ok()?;
    (1..=LAST_CHAPTER).contains(&chapter).then_some(chapter)
}
