//! The `toyc` command: its flags, its files, its messages, and the order of its passes.

mod cli;
mod driver;
mod files;
mod instrumentation;
mod link;
pub mod pipeline;
pub mod report;

pub use driver::main;
