//! Random tosa ops on random targets, most of them nearly right. The verifier and `tosa-validate`
//! must accept exactly those that mlir-opt's do, but for shapes that mlir-opt does not check.

use std::collections::HashSet;

use fastrand::Rng;
use itertools::Itertools;
use libtest_mimic::Trial;
use toy_source::Source;

use crate::invariants::read_mlir;
use crate::shell::Shell;

const CASES_PER_SEED: usize = 2000;

pub fn tests() -> Vec<Trial> {
    let seeds = std::env::var("TOSA_SEEDS").map_or(1, |count| count.parse().unwrap());
    (0..seeds)
        .map(|seed| crate::test(format!("tosa/validation-{seed}"), move || check(seed)))
        .collect()
}

fn check(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let cases = (0..CASES_PER_SEED).map(|number| Case::generate(&mut random, number)).collect_vec();
    let shell = Shell::with_file("cases.mlir", cases.iter().map(|case| &case.0).join("// -----\n"));
    let accepted = |flags: &str| -> HashSet<usize> {
        let outcome = shell.run(&format!("mlir-opt cases.mlir -split-input-file {flags}"));
        assert_eq!(outcome.status, Some(1), "mlir-opt should refuse some, and not crash");
        let names = outcome.stdout.lines().filter_map(|line| line.strip_prefix("module @case"));
        names.map(|rest| rest.split(' ').next().unwrap().parse().unwrap()).collect()
    };
    let verified = accepted("");
    let valid = accepted("--tosa-validate=strict-op-spec-alignment");
    assert!(valid.len() > CASES_PER_SEED / 10 && verified.len() > valid.len() * 5 / 4);

    let mut differences = Vec::new();
    for (number, (case, is_disturbed)) in cases.iter().enumerate() {
        let read = read_mlir(&Source::decode("case.mlir", case.as_bytes()));
        let is_verified = read.is_ok();
        let verdict = read.and_then(|mut module| (tosa::VALIDATE.run)(&mut module));
        let theirs = (verified.contains(&number), valid.contains(&number));
        let is_stricter =
            is_verified && verdict.is_err() && *is_disturbed && has_unchecked_shapes(case);
        if (is_verified, verdict.is_ok()) != theirs && !(is_stricter && theirs.0) {
            let ours = verdict.err().into_iter().flatten().map(|error| error.message).join("; ");
            differences
                .push(format!("mlir-opt: (verified, valid) = {theirs:?}; ours: {ours}\n{case}"));
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

/// `tests/messages/tosa-shapes.mlir` has what the specification demands of these.
fn has_unchecked_shapes(case: &str) -> bool {
    ["mul", "matmul", "reverse", "slice"]
        .iter()
        .any(|name| case.contains(&format!("\"tosa.{name}\"")))
}

const ELEMENTS: &[&str] = &[
    "f32",
    "f16",
    "i32",
    "i8",
    "i16",
    "bf16",
    "i64",
    "f8E4M3FN",
    "f8E5M2",
    "i1",
    "i4",
    "i48",
    "f64",
    "ui8",
    "si8",
    "index",
    "f4E2M1FN",
    "f6E2M3FN",
    "!quant.uniform<i8:f32, 0.5>",
    "!quant.uniform<u8:f32, 0.5>",
];
const EXTENSIONS: &[&str] = &["int16", "int4", "bf16", "fp8e4m3", "fp8e5m2", "dynamic"];
const DRAFT_EXTENSIONS: &[&str] = &["int64", "mxfp"];

/// A function around one op.
struct Case<'a> {
    random: &'a mut Rng,
    arguments: Vec<String>,
    constants: String,
    operands: Vec<(String, String)>,
    /// Whether a shape has been changed from the right one.
    is_disturbed: bool,
}

impl Case<'_> {
    fn generate(random: &mut Rng, number: usize) -> (String, bool) {
        let mut case = Case {
            random,
            arguments: Vec::new(),
            constants: String::new(),
            operands: Vec::new(),
            is_disturbed: false,
        };
        let target = case.target();
        let op = case.op();
        let arguments = case.arguments.join(", ");
        let constants = case.constants;
        let text = format!(
            "module @case{number} {target} {{\nfunc.func @f({arguments}) {{\n{constants}%result = {op}\nreturn\n}}\n}}\n"
        );
        (text, case.is_disturbed)
    }

    fn target(&mut self) -> String {
        if self.rarely() {
            return String::new();
        }
        let version = self.pick(&["1.0", "1.1.draft"]);
        let level = self.pick(&["8k", "none"]);
        let profiles = self.pick(&["pro_int", "pro_fp", "pro_int, pro_fp"]);
        let filler = if self.rarely() { self.pick(&["none", "shape", "variable"]) } else { "fft" };
        let draft = if version != "1.0" || self.rarely() { DRAFT_EXTENSIONS } else { &[] };
        // mlir-opt cannot read an empty list.
        let chosen = EXTENSIONS.iter().chain(draft).filter(|_| self.random.bool()).chain([&filler]);
        format!(
            "attributes {{tosa.target_env = #tosa.target_env<specification_version = \"{version}\", \
             level = \"{level}\", profiles = [{profiles}], extensions = [{}]>}}",
            chosen.format(", ")
        )
    }

    fn op(&mut self) -> String {
        let name = self.pick(tosa::ops::ALL).name;
        let short = &name["tosa.".len()..];
        let rank = match short {
            "matmul" | "gather" => 3,
            _ => self.pick(&[0, 1, 1, 2, 2, 3, 4, 6, 7]),
        };
        let mut shape = (0..rank).map(|_| self.random.i64(1..4)).collect_vec();
        if rank > 0 && self.rarely() {
            shape[0] = 1 << self.random.u32(26..32);
        }
        let element = self.element();
        let mut result_element = match short {
            "argmax" => self.pick(&["i32", "i64"]),
            "mul" | "matmul" => self.pick(&[element, element, element, "i32", "i48", "f16", "f32"]),
            "equal" | "greater" | "greater_equal" => "i1",
            "cast" => self.element(),
            _ => element,
        };
        if short == "select" {
            self.tensor_operand(&shape, "i1");
        }
        if !short.starts_with("const") {
            self.tensor_operand(&shape, element);
        }
        let axis =
            if self.rarely() { self.random.i64(-1..3) } else { self.random.i64(0..rank.max(1)) };
        let has_axis = (0..rank).contains(&axis);
        let mut properties = String::new();
        match short {
            "const" => {
                let values = self.tensor(&shape, stored(element));
                properties = format!("values = {}", splat(0, &values));
            }
            "const_shape" => return self.shape_constant(&shape).0,
            "add" | "sub" | "maximum" | "minimum" | "pow" | "mul" | "select" | "equal"
            | "greater" | "greater_equal" => {
                let other = shape.iter().map(|&extent| self.pick(&[extent, 1])).collect_vec();
                self.tensor_operand(&other, element);
                if short == "mul" {
                    self.parameter("i8");
                }
            }
            "negate" => (0..2).for_each(|_| self.parameter(element)),
            "matmul" => {
                let other = if element.starts_with("f8") {
                    self.pick(&["f8E4M3FN", "f8E5M2"])
                } else {
                    element
                };
                self.tensor_operand(&[shape[0], shape[2], 2], other);
                self.parameter(element);
                self.parameter(other);
                shape[2] = 2;
            }
            "reshape" => {
                shape.reverse();
                shape.extend(self.random.bool().then_some(1));
                let (definition, ty) = self.shape_constant(&shape);
                self.constant_operand(&definition, ty);
            }
            "transpose" => {
                let mut order = (0..rank).collect_vec();
                self.random.shuffle(&mut order);
                shape = order.iter().map(|&axis| shape[axis as usize]).collect();
                let order = self.disturb(&order);
                let colon = if order.is_empty() { "" } else { ": " };
                properties = format!("perms = array<i32{colon}{}>", order.iter().format(", "));
            }
            "gather" => {
                let index = self.pick(&["i32", "i64"]);
                shape[1] = 2;
                self.tensor_operand(&shape[..2], index);
            }
            "slice" => {
                let start = shape.iter().map(|&extent| self.random.i64(0..extent)).collect_vec();
                shape.iter_mut().zip(&start).for_each(|(extent, start)| *extent -= start);
                for numbers in [&start, &shape] {
                    let (definition, ty) = self.shape_constant(numbers);
                    self.constant_operand(&definition, ty);
                }
            }
            "reverse" | "concat" => {
                properties = format!("axis = {axis} : i32");
                if short == "concat" {
                    self.tensor_operand(&shape, element);
                    shape.get_mut(axis as usize).into_iter().for_each(|extent| *extent *= 2);
                }
            }
            "reduce_sum" | "reduce_max" | "reduce_min" | "argmax" => {
                properties = format!("axis = {axis} : i32");
                if has_axis {
                    shape.splice(axis as usize..=axis as usize, (short != "argmax").then_some(1));
                }
            }
            _ => {}
        }
        if self.rarely() {
            result_element = self.element();
        }
        let result = self.tensor(&shape, result_element);
        let (names, types): (Vec<_>, Vec<_>) = self.operands.drain(..).unzip();
        let properties =
            if properties.is_empty() { properties } else { format!("<{{{properties}}}>") };
        format!(
            "\"{name}\"({}) {properties} : ({}) -> {result}",
            names.join(", "),
            types.join(", ")
        )
    }

    fn tensor_operand(&mut self, shape: &[i64], element: &'static str) {
        let element = if self.rarely() { self.element() } else { element };
        let ty = self.tensor(shape, element);
        self.argument_operand(ty);
    }

    /// A zero point or a shift.
    fn parameter(&mut self, element: &'static str) {
        let element = if self.rarely() { self.element() } else { element };
        let ty = format!("tensor<1x{}>", stored(element));
        if self.rarely() {
            return self.argument_operand(ty);
        }
        let value = if self.rarely() { self.pick(&[1, 1, 64]) } else { 0 };
        let definition =
            format!("\"tosa.const\"() <{{values = {}}}> : () -> {ty}", splat(value, &ty));
        self.constant_operand(&definition, ty);
    }

    /// The op, and its type.
    fn shape_constant(&mut self, shape: &[i64]) -> (String, String) {
        let numbers = self.disturb(shape);
        let list = if numbers.is_empty() { String::new() } else { format!("{numbers:?}") };
        let values = format!("dense<{list}> : tensor<{}xindex>", numbers.len());
        let ty = format!("!tosa.shape<{}>", shape.len());
        (format!("tosa.const_shape {{values = {values}}} : () -> {ty}"), ty)
    }

    fn argument_operand(&mut self, ty: String) {
        let name = format!("%operand{}", self.operands.len());
        self.arguments.push(format!("{name}: {ty}"));
        self.operands.push((name, ty));
    }

    fn constant_operand(&mut self, definition: &str, ty: String) {
        let name = format!("%operand{}", self.operands.len());
        self.constants += &format!("{name} = {definition}\n");
        self.operands.push((name, ty));
    }

    fn tensor(&mut self, shape: &[i64], element: &str) -> String {
        let extents = match self.random.usize(..40) {
            0 => "*x".to_owned(),
            _ => self.disturb(shape).iter().map(|extent| format!("{extent}x")).join(""),
        };
        format!("tensor<{}{element}>", extents.replace("-1", "?"))
    }

    /// Now and then, changes a number or adds one.
    fn disturb(&mut self, numbers: &[i64]) -> Vec<i64> {
        let mut numbers = numbers.to_vec();
        if self.rarely() {
            self.is_disturbed = true;
            let place = self.random.usize(..=numbers.len());
            let number = self.pick(&[-1, -1, 1, 2, 5]);
            numbers.splice(place..numbers.len().min(place + 1), [number]);
        }
        numbers
    }

    /// More often one from the start of the list.
    fn element(&mut self) -> &'static str {
        let end = self.random.usize(1..=ELEMENTS.len());
        let end = self.pick(&[end, ELEMENTS.len()]);
        self.pick(&ELEMENTS[..end])
    }

    fn rarely(&mut self) -> bool {
        self.random.usize(..12) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }
}

fn stored(element: &str) -> &str {
    match element.strip_prefix("!quant.uniform<") {
        Some(rest) if rest.starts_with('u') => "ui8",
        Some(_) => "i8",
        None => element,
    }
}

fn splat(value: i64, ty: &str) -> String {
    format!("dense<{value}{}> : {ty}", if ty.contains('f') { ".0" } else { "" })
}
