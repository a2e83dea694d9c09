//! What a module is to run on: its `tosa.target_env`.

use ir_core::{Diagnostic, Ir, Op, Parameter};
use itertools::Itertools;

use crate::attributes::TARGET_ENV;

pub struct Target<'ir> {
    pub has_draft_version: bool,
    /// `None` sets no limits, and asks for no static shapes.
    pub level: Option<Level>,
    /// Its profiles and its extensions.
    pub features: Vec<&'ir str>,
}

/// How large a tensor may be.
#[derive(Clone, Copy)]
pub struct Level {
    pub name: &'static str,
    pub max_dimensions: usize,
    pub max_bytes: u64,
    /// Of the operands of `concat`.
    pub max_list_length: usize,
}

impl Level {
    /// The default.
    pub const EIGHT_K: Level =
        Level { name: "8k", max_dimensions: 6, max_bytes: (1 << 31) - 1, max_list_length: 64 };
}

const DRAFT_EXTENSIONS: &[&str] = &["mxfp", "mxfp_conv", "int64", "shape"];

impl Default for Target<'_> {
    fn default() -> Self {
        Target {
            has_draft_version: false,
            level: Some(Level::EIGHT_K),
            features: vec!["pro_int", "pro_fp"],
        }
    }
}

impl<'ir> Target<'ir> {
    /// `None` if `module` does not say.
    pub fn of(ir: &'ir Ir, module: Op) -> Result<Option<Self>, Diagnostic> {
        let Some(attribute) = ir.annotation(module, "tosa.target_env") else { return Ok(None) };
        let Some([Parameter::Keyword(version), Parameter::Keyword(level), profiles, extensions]) =
            ir.attribute_parameters(attribute, &TARGET_ENV)
        else {
            return Err(ir.error(module, "`tosa.target_env` must be a `#tosa.target_env<...>`"));
        };
        let has_draft_version = *version != "1.0";
        if let Some(early) = extensions.words(ir).find(|name| DRAFT_EXTENSIONS.contains(name))
            && !has_draft_version
        {
            let message =
                format!("the extension `{early}` needs the specification version 1.1.draft");
            return Err(ir.error(module, message));
        }
        let level = Some(Level::EIGHT_K).filter(|known| known.name == *level);
        let features = profiles.words(ir).chain(extensions.words(ir)).unique().collect_vec();
        if features.contains(&"none") {
            return Err(
                ir.error(module, "a target cannot list `none` as a profile or an extension")
            );
        }
        Ok(Some(Target { has_draft_version, level, features }))
    }

    pub fn has(&self, feature: &str) -> bool {
        self.features.contains(&feature)
    }
}
