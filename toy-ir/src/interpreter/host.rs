//! The world outside an interpreted program.

use std::collections::BTreeMap;

use super::tensor::Tensor;

/// Each error is a reason to show to the user, and ends the run.
pub trait Host {
    fn print(&mut self, text: &str) -> Result<(), String>;

    /// A `name` is that of a tensor in an archive.
    fn load(&mut self, path: &str, name: Option<&str>) -> Result<Tensor, String>;

    fn save(&mut self, path: &str, tensor: &Tensor) -> Result<(), String>;
}

/// Keeps all that a run prints and saves. It has no archives.
#[derive(Default)]
pub struct InMemory {
    pub printed: String,
    /// By path.
    pub files: BTreeMap<String, Tensor>,
}

impl Host for InMemory {
    fn print(&mut self, text: &str) -> Result<(), String> {
        self.printed.push_str(text);
        Ok(())
    }

    fn load(&mut self, path: &str, name: Option<&str>) -> Result<Tensor, String> {
        let file = self.files.get(path).filter(|_| name.is_none());
        file.cloned().ok_or_else(|| "there is no such file".to_owned())
    }

    fn save(&mut self, path: &str, tensor: &Tensor) -> Result<(), String> {
        self.files.insert(path.to_owned(), tensor.clone());
        Ok(())
    }
}
