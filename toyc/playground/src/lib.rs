//! The compiler's side of the playground. It keeps nothing between requests, so the page may throw
//! an instance away at any time. `web/protocol.ts` has the same requests and replies.

#[cfg(target_family = "wasm")]
mod abi;
mod assist;
mod compile;
mod files;
mod run;

use serde::Deserialize;
use serde_json::{Value, json};
use toy_driver::pipeline::{LAST_CHAPTER, all_passes};

use self::compile::Program;

/// What the page provides.
pub trait Browser: Copy + Send + Sync + 'static {
    fn print(self, text: &str);

    fn file_size(self, path: &str) -> Option<usize>;

    /// Fills `buffer` from a part of the file that exists.
    fn read_file(self, path: &str, offset: usize, buffer: &mut [u8]);

    fn write_file(self, path: &str, bytes: &[u8]);
}

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Request {
    /// Asks what the page can offer.
    Choices,
    Explore {
        program: Program,
    },
    Run {
        program: Program,
    },
    Hints {
        text: String,
    },
    Hover {
        text: String,
        offset: u32,
    },
    Complete {
        text: String,
        offset: u32,
    },
}

pub fn answer(request: Request, browser: impl Browser) -> Value {
    match request {
        Request::Choices => {
            let passes = all_passes().into_iter().map(|pass| pass.name);
            json!({ "lastChapter": LAST_CHAPTER, "passes": Vec::from_iter(passes) })
        }
        Request::Explore { program } => compile::explore(&program, browser),
        Request::Hints { text } => assist::hints(&text, browser),
        Request::Hover { text, offset } => assist::hover(&text, offset, browser),
        Request::Complete { text, offset } => assist::complete(&text, offset, browser),
        Request::Run { program } => json!({ "error": run::run(&program, browser).err() }),
    }
}
