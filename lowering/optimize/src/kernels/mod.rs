//! Passes that decide how the `linalg.generic` of a hot function runs.

mod body;
mod coalesce;
mod hot;
mod interchange;
mod tile;
mod vectorize;

pub use coalesce::COALESCE_LOOPS;
pub use interchange::INTERCHANGE_LOOPS;
pub use tile::TILE_LOOPS;
pub use vectorize::VECTORIZE_LOOPS;
