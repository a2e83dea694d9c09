//! What toyc writes without a program. The manuals are made from the definitions of the flags and passes.

use std::io;

use clap::CommandFactory;
use ir_core::passes::Pass;
use toy_driver::pipeline::all_passes;

use crate::cli::{Arguments, ManualFlags};

pub fn asked_for(flags: &ManualFlags) -> Option<io::Result<Vec<u8>>> {
    let mut text = Vec::new();
    if flags.list_passes {
        text.extend(all_passes().into_iter().map(describe).flat_map(String::into_bytes));
    } else if let Some(shell) = flags.completions {
        clap_complete::generate(shell, &mut Arguments::command(), "toyc", &mut text);
    } else if flags.man_page {
        let written = clap_mangen::Man::new(Arguments::command()).render(&mut text);
        written.expect("writing to memory cannot fail");
    } else {
        return flags.runtime_library.map(cfg_select! {
            feature = "llvm" => crate::native::runtime_library,
            _ => |_| unreachable!("the command line has refused it"),
        });
    }
    Some(Ok(text))
}

fn describe(pass: &Pass) -> String {
    let mut text = format!("{:20} {}\n", pass.name, pass.summary);
    for option in pass.options {
        text += &format!("  {:18}   {}\n", format!("{}=N", option.name), option.summary);
    }
    text
}
