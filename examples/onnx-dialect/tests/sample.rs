use std::fs::{File, read_to_string};
use std::process::Command;

#[test]
fn the_sample_is_transformed_and_the_result_reads_back() {
    for input in ["sample.mlir", "sample.out"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_onnx-dialect"));
        let output = command.stdin(File::open(input).unwrap()).output().unwrap();
        assert_eq!(String::from_utf8_lossy(&output.stdout), read_to_string("sample.out").unwrap());
    }
}
