//! Drives `toyc --lsp` over its real protocol, and `toyc --format` on real files.

mod client;
mod format;
mod server;
