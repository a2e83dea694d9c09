//! Every threshold of the optimizer. Each is also an option of the passes that read it, as in
//! `--passes='tile-loops{tile-side=4}'`, so a small test reaches what is meant for large programs.
//!
//! *Work* is counted in additions of single numbers; see `cost.rs`. docs/performance.md has the
//! machine on which the figures here were measured.

use ir_core::builtin::Module;
use ir_core::passes::PassOption;

macro_rules! tuning {
    ($($field:ident $option:ident $name:literal = $default:expr, $summary:literal;)*) => {
        #[derive(Clone, Copy)]
        pub struct Tuning {
            $(#[doc = $summary] pub $field: u64,)*
        }

        $(pub const $option: PassOption = PassOption { name: $name, summary: $summary };)*

        impl Tuning {
            fn with_options(module: &Module) -> Tuning {
                // With these bounds nothing divides by 0, and a product of two cannot overflow.
                Tuning { $($field: module.options.get($name).unwrap_or($default).clamp(1, 1 << 31),)* }
            }
        }
    };
}

tuning! {
    lanes LANES "lanes" = 2, "how many f64 fit in a vector register; the target's by default";
    registers REGISTERS "vector-registers" = 16, "how many vector registers there are; the target's by default";
    assumed_trips ASSUMED_TRIPS "assumed-trips" = 4096, "the trips of a loop whose bounds are not constants";

    max_stored MAX_STORED "max-stored" = 128, "how many numbers of a program's literals may be stored one by one";
    max_inline MAX_INLINE "max-inline" = 24, "how many loop nests and prints a function may keep in itself";
    max_part MAX_PART "max-part" = 1024, "how many ops a block may have before it is cut into functions";
    min_hot MIN_HOT "min-hot" = 1 << 19, "the work, over all its calls, from which a function is hot";
    min_bulk MIN_BULK "min-bulk" = 1 << 10, "how many numbers a print must show in all to use the library's formatter";

    max_scalars MAX_SCALARS "max-scalars" = 16, "how many elements a tensor in a busy loop may have to become numbers";
    min_runs MIN_RUNS "min-runs" = 1024, "how often a loop's body must run to be busy";
    min_large MIN_LARGE "min-large" = 4096, "the iterations, over all its runs, from which an op is large";
    max_fused MAX_FUSED "max-fused" = 80, "the cost of the longest body that fusion makes";
    max_unrolled MAX_UNROLLED "max-unrolled" = 4, "how many terms of a reduction may be written out, so that it fuses";
    max_kept MAX_KEPT "max-kept" = 4, "how many large results fusion may keep alive for one op";
    // The job transpose takes 180 ms with its producer stored, and 74 ms with it recomputed.
    max_recomputed MAX_RECOMPUTED "max-recomputed" = 4, "the cost up to which an element is computed again for each reader";

    min_shared MIN_SHARED "min-shared" = 1 << 17, "the work from which the cores share a loop";
    min_tasks MIN_TASKS "min-tasks" = 16, "the iterations with which a loop is long enough to share evenly";
    // Against 128 KiB: training 480 to 398 ms, standardize 78 to 49 ms, GPT-2 890 to 694 ms.
    block_bytes BLOCK_BYTES "block-bytes" = 512 << 10, "how much memory a block of rows should touch";
    min_stretch MIN_STRETCH "min-stretch" = 1024, "how many elements in a row a task should read before it hops";
    // network takes 353 ms with 48 rows and 271 ms with 192.
    product_rows PRODUCT_ROWS "product-rows" = 144, "how many rows of a matrix product repay a pass over its right side";
    max_skipped MAX_SKIPPED "max-skipped" = 16, "how many other ops may stand among those that are fused by rows";
    min_swapped MIN_SWAPPED "min-swapped" = 256, "the elements from which a buffer is swapped, not copied";

    tile_side TILE_SIDE "tile-side" = 64, "the side of a tile of an op that reads across rows";
    // network takes 316 ms with 400 terms and 260 ms with 800.
    tile_depth TILE_DEPTH "tile-depth" = 768, "how many terms of a matrix product a tile adds up";
    // GPT-2 takes 901 ms with 4 rows and 747 ms with 16.
    streams STREAMS "streams" = 16, "how many rows a sum down the columns reads at once";
    // A matrix that fits the last cache loses by prefetching: conjugate gradients 142 to 175 ms.
    cache_bytes CACHE_BYTES "cache-bytes" = 32 << 20, "how much a program must load for its matrices to be prefetched";
    // GPT-2 takes 1057 ms without prefetching and 787 ms with it.
    prefetch PREFETCH "prefetch" = 4096, "how many bytes ahead, at least, a matrix times a vector asks for its matrix";
    min_chain MIN_CHAIN "min-chain" = 24, "the cost from which a body waits on itself, and so gets wider vectors";

    max_stack MAX_STACK "max-stack" = 512 << 10, "how many bytes of a task's buffers may be on its stack";
}

impl Tuning {
    /// The defaults, with the options of the pass that is running.
    pub fn of(module: &Module) -> Tuning {
        let tuning = Tuning::with_options(module);
        Tuning {
            lanes: tuning.lanes.min(16).next_power_of_two(),
            registers: tuning.registers.clamp(16, 32),
            ..tuning
        }
    }

    /// How many columns of a product the registers hold: an eighth of them go to a row of its right side.
    pub fn panel_width(&self) -> u64 {
        (self.registers / 8).next_power_of_two() * self.lanes
    }
}
