//! The `toyc` command: its flags, its files, its messages, and the order of its passes.

mod cli;
mod compilation;
mod driver;
mod explorer;
mod files;
mod instrumentation;
mod link;
mod manuals;
pub mod pipeline;
pub mod report;

pub use driver::main;
