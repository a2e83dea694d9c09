#![no_main]

use toyc_fuzz::{exercise, invariants};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| exercise(bytes, invariants::read_mlir));
