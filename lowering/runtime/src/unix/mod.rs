pub mod files;
pub mod signals;
pub mod stdio;
