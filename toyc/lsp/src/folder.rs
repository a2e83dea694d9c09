//! The data files of a document. An editor has no useful working directory, so relative paths start
//! at the document's folder.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use toy_ir::{Files, StoredTensor, Unloadable};

pub struct Folder {
    path: PathBuf,
    files: Box<dyn Files>,
}

impl Folder {
    pub fn of(uri: &str, files: Box<dyn Files>) -> Folder {
        let prefix = if cfg!(windows) { "file:///" } else { "file://" };
        let file = percent_decode_str(uri.strip_prefix(prefix).unwrap_or("")).decode_utf8_lossy();
        Folder { path: Path::new(&*file).parent().map_or_default(Path::to_owned), files }
    }
}

impl Files for Folder {
    fn describe(&self, path: &str, name: Option<&str>) -> Result<StoredTensor, Unloadable> {
        let path = self.path.join(path);
        // Reading a pipe would block the server, and reading `/dev/stdin` would take its messages.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err("it is not a regular file".to_owned().into());
        }
        self.files.describe(&path.to_string_lossy(), name)
    }

    fn identity(&self, path: &str) -> PathBuf {
        self.files.identity(&self.path.join(path).to_string_lossy())
    }
}
