//! How shape inference asks its caller about files. This crate opens none itself.

use std::path::PathBuf;
use std::sync::Arc;

use ir_core::builtin::Module;
use ir_core::{Ir, Type, TypeData};

pub trait Files: Send + Sync {
    /// What `load(path)` or `load(path, name)` would give. A `*` in `name` stacks layers.
    fn describe(&self, path: &str, name: Option<&str>) -> Result<StoredTensor, Unloadable>;

    /// Equal for all the ways to name one file, which need not exist yet.
    fn identity(&self, path: &str) -> PathBuf {
        path.into()
    }
}

#[derive(Clone)]
pub struct StoredTensor {
    pub shape: Vec<u64>,
    /// For a tensor of an archive whose numbers are narrower floats.
    pub stored: Option<NarrowFloat>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NarrowFloat {
    F32,
    F16,
    Bf16,
}

#[derive(Clone)]
pub struct Unloadable {
    /// Completes "cannot load `path`: ...".
    pub reason: String,
    pub help: Option<String>,
}

/// Lets the passes that run on `module` ask `files`.
pub fn provide_files(module: &mut Module, files: Arc<dyn Files>) {
    module.environment = Some(Arc::new(files));
}

/// What was given to [`provide_files`].
pub fn files_of(module: &Module) -> Arc<dyn Files> {
    let provided = module.environment.as_ref().and_then(|any| any.downcast_ref::<Arc<dyn Files>>());
    provided.cloned().unwrap_or_else(|| Arc::new(NoFiles))
}

pub struct NoFiles;

impl Files for NoFiles {
    fn describe(&self, _: &str, _: Option<&str>) -> Result<StoredTensor, Unloadable> {
        Err("there are no files here".to_owned().into())
    }
}

impl NarrowFloat {
    pub fn ty(self, ir: &mut Ir) -> Type {
        match self {
            NarrowFloat::F32 => Type::F32,
            NarrowFloat::F16 => ir.intern_type(TypeData::OtherFloat { name: "f16", bits: 16 }),
            NarrowFloat::Bf16 => ir.intern_type(TypeData::OtherFloat { name: "bf16", bits: 16 }),
        }
    }

    pub fn of(ir: &Ir, ty: Type) -> Option<NarrowFloat> {
        match ir.type_data(ty) {
            TypeData::F32 => Some(NarrowFloat::F32),
            TypeData::OtherFloat { name: "f16", .. } => Some(NarrowFloat::F16),
            TypeData::OtherFloat { name: "bf16", .. } => Some(NarrowFloat::Bf16),
            _ => None,
        }
    }
}

impl From<String> for Unloadable {
    fn from(reason: String) -> Unloadable {
        Unloadable { reason, help: None }
    }
}
