//! Programs whose TOSA export, lowered by mlir-opt and run by mlir-runner, must give what the JIT
//! prints and saves, as nearly as f32 can.

use std::path::Path;

use ir_core::function::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES, Signature};
use ir_core::{Ir, Op};
use itertools::Itertools;
use libtest_mimic::Trial;
use toy_source::Source;

use crate::invariants::read_mlir;
use crate::shell::Shell;

/// Makes the files that the programs may load.
const SAVE_INPUTS: &str = r#"toyc <<< 'def main() {
  save([[1.5, -2, 0.25], [4, 0.5, -3]], "matrix.npy");
  save([2, -1, 0.125], "row.npy");
  save(0, "zero.npy");
}'"#;

const LOWER_AND_RUN: &str = "mlir-opt --pass-pipeline='builtin.module(
    func.func(tosa-to-linalg-named, tosa-to-linalg, tosa-to-arith, tosa-to-tensor), canonicalize,
    one-shot-bufferize{bufferize-function-boundaries}, convert-linalg-to-loops,
    expand-strided-metadata, lower-affine, convert-scf-to-cf, convert-math-to-llvm,
    convert-math-to-libm, convert-to-llvm,
    reconcile-unrealized-casts)' |
  mlir-runner -e caller -entry-point-result=void \
    $(printf ' -shared-libs=%s' $(llvm-config --libdir)/libmlir_{,c_}runner_utils.so.*)";

pub fn tests() -> Vec<Trial> {
    crate::test_each_file("tests/tosa", check)
}

fn check(file: &Path) {
    let shell = Shell::with_file("input.toy", crate::read(file));
    shell.output(SAVE_INPUTS);
    let export = shell.output("toyc input.toy -emit=tosa | tee export.mlir");
    shell.output("mlir-opt export.mlir --tosa-validate=strict-op-spec-alignment");
    assert_eq!(shell.output("toyc export.mlir -emit=tosa"), export);

    let mut module = read_mlir(&Source::decode("export.mlir", export.as_bytes())).unwrap();
    let main = module.ir.first_op(module.body()).unwrap();
    let caller = caller(&mut module.ir, main, &shell);
    let functions = export.strip_prefix("module {").unwrap();
    let ran = shell.output(&format!("({LOWER_AND_RUN}) <<< 'module {{ {caller} {functions}'"));
    // Each tensor comes after a line about its memory.
    let results = ran.split("data =").skip(1).map(|rest| rest.split("Unranked").next().unwrap());
    let results = results.map(numbers).collect_vec();

    let mut printed = numbers(&shell.output("toyc input.toy")).into_iter();
    let saved_to = paths(&module.ir, main, RESULT_ATTRIBUTES.name);
    for (index, (result, path)) in results.iter().zip_eq(saved_to).enumerate() {
        let wanted = match path {
            Some(path) => content(&shell, &path),
            None => printed.by_ref().take(result.len()).collect(),
        };
        let agrees = result.iter().zip_eq(&wanted).all(|(&a, &b)| is_close(a, b));
        assert!(agrees, "result {index} is {result:?}, not {wanted:?}");
    }
    assert_eq!(printed.len(), 0, "the JIT prints more");
}

/// A function that calls `main` with the contents of the files, and prints each result.
fn caller(ir: &mut Ir, main: Op, shell: &Shell) -> String {
    let Signature { inputs, results, .. } = Signature::of(ir, main).unwrap();
    let mut body = String::new();
    for (index, path) in paths(ir, main, ARGUMENT_ATTRIBUTES.name).into_iter().enumerate() {
        let numbers = content(shell, &path.unwrap()).iter().map(|&n| n as f32).collect_vec();
        let value = ir.dense_f32_attribute(inputs[index], &numbers);
        body += &format!("%input{index} = arith.constant {}\n", ir.spell_attribute(value));
    }
    let arguments = (0..inputs.len()).map(|index| format!("%input{index}")).join(", ");
    let ty = ir.function_type(inputs, results.clone());
    body += &format!("%all:{} = call @main({arguments}) : {}\n", results.len(), ir.spell_type(ty));
    for (index, ty) in results.into_iter().map(|ty| ir.spell_type(ty)).enumerate() {
        body += &format!("%result{index} = tensor.cast %all#{index} : {ty} to tensor<*xf32>\n");
        body += &format!("call @printMemrefF32(%result{index}) : (tensor<*xf32>) -> ()\n");
    }
    format!(
        "func.func private @printMemrefF32(tensor<*xf32>)\nfunc.func @caller() {{\n{body}return\n}}"
    )
}

/// The file of each argument or result. `None` for one that is printed.
fn paths(ir: &Ir, main: Op, property: &str) -> Vec<Option<String>> {
    let marks = ir.property(main, property).and_then(|marks| ir.as_array(marks));
    let path = |&mark| ir.as_text(ir.entries(mark)[0].1).map(str::to_owned);
    marks.unwrap_or_default().iter().map(path).collect()
}

fn content(shell: &Shell, path: &str) -> Vec<f64> {
    numbers(&shell.output(&format!("toyc <<< 'def main() {{ print(load(\"{path}\")); }}'")))
}

fn numbers(text: &str) -> Vec<f64> {
    let words = text.split([' ', '\n', ',', '[', ']']).filter(|word| !word.is_empty());
    words.map(|word| word.parse().unwrap()).collect()
}

/// Both sides print about six digits.
fn is_close(found: f64, wanted: f64) -> bool {
    match wanted.is_finite() {
        true => (found - wanted).abs() <= 2e-5 * wanted.abs().max(0.1),
        false => found == wanted || found.is_nan() && wanted.is_nan(),
    }
}
