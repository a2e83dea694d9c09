//! Programs with their output, which every way of running them must give.

use std::path::Path;

use libtest_mimic::Trial;

use crate::shell::Shell;

const WAYS: [&str; 10] = [
    "-emit=interpret",
    "-emit=jit",
    "-emit=exe -o program; ./program",
    "-emit=llvm | lli $LIBRARY",
    "-emit=mlir-llvm | mlir-translate --mlir-to-llvmir | lli $LIBRARY",
    "-emit=mlir | toyc -x=mlir",
    "-emit=mlir-affine -mlir-print-op-generic | mlir-opt -allow-unregistered-dialect -mlir-print-op-generic | toyc -x=mlir",
    "-emit=mlir-linalg -mlir-print-op-generic | mlir-opt -allow-unregistered-dialect | toyc -x=mlir",
    "-emit=mlir-affine -mlir-print-op-generic | mlir-opt -allow-unregistered-dialect \
     --pass-pipeline='builtin.module(func.func(affine-loop-tile{tile-size=3},affine-loop-unroll{unroll-factor=2},lower-affine))' | toyc -x=mlir",
    "-emit=mlir-llvm -mlir-print-op-generic | mlir-opt | toyc -x=mlir",
];

pub fn tests() -> Vec<Trial> {
    let folders = ["examples", "tests/programs"];
    folders.into_iter().flat_map(|folder| crate::test_each_file(folder, check)).collect()
}

fn check(file: &Path) {
    let wanted = crate::read(&file.with_extension("out"));
    let shell = Shell::with_file("input.toy", crate::read(file));
    // Only a program with files needs the run-time library.
    let has_files = ["load(", "save("].iter().any(|call| crate::read(file).contains(call));
    let library = if has_files { "-load=./runtime.so" } else { "" };
    if has_files {
        shell.output("toyc --runtime-library=shared -o runtime.so");
    }
    for way in WAYS {
        for opt in ["", "-opt"] {
            let command = format!("toyc input.toy {opt} {way}").replace("$LIBRARY", library);
            assert_eq!(shell.output(&command), wanted, "{command}");
        }
    }
}
