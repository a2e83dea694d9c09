//! What toyc prints about itself. All of it is made from the definitions of the flags and passes.

use clap::CommandFactory;
use ir_core::passes::Pass;

use crate::cli::{Arguments, ManualFlags};
use crate::pipeline::all_passes;

pub fn asked_for(flags: &ManualFlags) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    if flags.list_passes {
        let line = |pass: &Pass| format!("{:20} {}\n", pass.name, pass.summary).into_bytes();
        text.extend(all_passes().into_iter().flat_map(line));
    } else if let Some(shell) = flags.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "toyc", &mut text);
    } else if flags.man_page {
        let written = clap_mangen::Man::new(Arguments::command()).render(&mut text);
        written.expect("writing to memory cannot fail");
    } else {
        return None;
    }
    Some(text)
}
