//! The language server: `toy-analysis` and `toy-format` behind the protocol. It reads the headers
//! of data files, but runs no program and writes no file.

mod document;
mod folder;
mod positions;
mod requests;
mod server;

use std::io::{self, BufWriter};
use std::process::ExitCode;
use std::sync::mpsc;
use std::thread;

use lsp_server::Message;
use toy_ir::Files;

use crate::server::Server;

/// Serves standard input and output. `files` makes a reader for each analysis.
pub fn serve(files: fn() -> Box<dyn Files>) -> io::Result<ExitCode> {
    // Reading ahead lets the server see that a text is outdated before it spends time on it.
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = Message::read(&mut input).transpose() {
            let is_lost = message.is_err();
            if sender.send(message).is_err() || is_lost {
                break;
            }
        }
    })?;

    let mut output = BufWriter::new(io::stdout().lock());
    let mut server = Server::new(files);
    while let Ok(first) = receiver.recv() {
        let batch = [first].into_iter().chain(receiver.try_iter()).collect::<io::Result<_>>()?;
        let exit = server.handle(batch, &mut output)?;
        if let Some(code) = exit {
            return Ok(code);
        }
    }
    Ok(server.exit_code())
}
