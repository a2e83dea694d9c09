//! Writes random programs whose shapes fit. An expression is asked for by its shape, and so are
//! its operands, down to a variable or a literal.

mod control;
mod expressions;

use fastrand::Rng;
use itertools::Itertools;

pub struct Recipe {
    pub seed: u64,
    pub statements: usize,
    /// The tensors have few shapes, so that values get shared.
    pub shapes: Vec<Shape>,
    /// Whether to use the ops whose last bits depend on how they are compiled.
    pub rounds: bool,
}

pub fn generate(&Recipe { seed, statements, ref shapes, rounds }: &Recipe) -> String {
    let mut generator = Generator {
        rng: Rng::with_seed(seed),
        shapes: shapes.clone(),
        rounds,
        ..Generator::default()
    };
    let mut body: String = (0..statements).map(|_| generator.statement()).collect();
    for (tensor, shape) in generator.scope.clone().iter().rev().take(3) {
        body += &generator.show(tensor, shape);
    }
    generator.items.push(format!("def main() {{\n{body}}}\n"));
    generator.rng.shuffle(&mut generator.items);
    generator.items.concat()
}

pub type Shape = Vec<u64>;

/// The shape of a generic function's parameters while its body is written.
const ANY_SHAPE: [u64; 2] = [5, 7];

#[derive(Clone)]
enum Kind {
    Tensor(Shape),
    Struct { name: String, fields: Vec<Kind> },
}

#[derive(Clone)]
struct Function {
    name: String,
    parameters: Vec<Kind>,
    /// `ANY_SHAPE` if it works for all. `None` if it returns nothing.
    result: Option<Shape>,
}

#[derive(Default)]
struct Generator {
    rng: Rng,
    shapes: Vec<Shape>,
    rounds: bool,
    items: Vec<String>,
    functions: Vec<Function>,
    /// The tensors in reach, such as `v1` and `v2.f0`.
    scope: Vec<(String, Shape)>,
    /// The counters of the loops around the current statement, each with a bound above it.
    counters: Vec<(String, u64)>,
    block_depth: usize,
    names: usize,
    /// How many functions are being written.
    nesting: usize,
    /// Whether literals and reshapes would tie the current function to one shape.
    is_generic: bool,
}

impl Generator {
    fn statement(&mut self) -> String {
        let change = match self.rng.u8(..8) {
            0 => self.control(),
            1..=2 => self.change(),
            _ => None,
        };
        change.unwrap_or_else(|| self.plain_statement())
    }

    fn plain_statement(&mut self) -> String {
        let name = self.name("v");
        let shape = self.shape();
        let (text, kind) = match self.rng.u8(..13) {
            0..=1 => {
                let value = self.expression(&shape, 2);
                return self.show(&value, &shape);
            }
            2 => return format!("  {};\n", self.call(None, 1)),
            3..=4 if !shape.is_empty() => {
                let from = self.reshapable_to(&shape);
                let value = self.expression(&from, 2);
                (format!("var {name}<{}> = {value}", shape.iter().join(", ")), Kind::Tensor(shape))
            }
            5 => {
                let kind = self.structure(2);
                (format!("{} = {}", declaration(&name, &kind, "var "), self.computed(&kind)), kind)
            }
            6 => {
                let value = self.expression(&shape, 2);
                let path = self.rng.u8(..3);
                let save = format!("save({value}, \"{path}.npy\")");
                (format!("{save}; var {name} = load(\"{path}.npy\")"), Kind::Tensor(shape))
            }
            _ => (format!("var {name} = {}", self.damped(&shape)), Kind::Tensor(shape)),
        };
        self.bind(name, &kind);
        format!("  {text};\n")
    }

    /// This keeps long programs from overflowing, and rounding errors from growing.
    fn damped(&mut self, shape: &[u64]) -> String {
        let damper = if self.rounds { "tanh" } else { "0.5 * " };
        format!("{damper}({})", self.expression(shape, 2))
    }

    /// A file shows every bit, and is quicker than many digits.
    fn show(&mut self, value: &str, shape: &[u64]) -> String {
        match shape.iter().product::<u64>() > 1000 || self.rng.u8(..4) == 0 {
            true => format!("  save({value}, \"{}.npy\");\n", self.name("shown")),
            false if !self.rounds && self.rng.bool() => format!("  print(\"1\", {value});\n"),
            false => format!("  print({value});\n"),
        }
    }

    fn call(&mut self, result: Option<&[u64]>, depth: usize) -> String {
        let fits = |function: &&Function| match (function.result.as_deref(), result) {
            (Some(returned), Some(wanted)) => returned == wanted || returned == ANY_SHAPE,
            (_, wanted) => wanted.is_none(),
        };
        let known = self.rng.choice(self.functions.iter().filter(fits).cloned().collect_vec());
        let function = match known {
            Some(function) if self.functions.len() > 12 || self.rng.bool() => function,
            _ => self.function(result),
        };
        let any = result.map_or_else(|| self.shape(), <[u64]>::to_vec);
        let mut arguments = function.parameters.iter().map(|kind| match kind {
            Kind::Tensor(shape) => {
                self.expression(if *shape == ANY_SHAPE { &any } else { shape }, depth)
            }
            Kind::Struct { .. } => self.computed(kind),
        });
        format!("{}({})", function.name, arguments.join(", "))
    }

    fn function(&mut self, result: Option<&[u64]>) -> Function {
        self.nesting += 1;
        let outer_scope = std::mem::take(&mut self.scope);
        let outer_counters = std::mem::take(&mut self.counters);
        self.is_generic = self.nesting > 2 || result.is_some() && self.rng.bool();
        let (parameters, result, statements) = match self.is_generic {
            true => (
                vec![Kind::Tensor(ANY_SHAPE.into()); self.rng.usize(1..=3)],
                Some(&ANY_SHAPE[..]),
                0,
            ),
            false => (
                (0..self.rng.usize(..=3)).map(|_| self.kind(2)).collect(),
                result,
                self.rng.usize(..3),
            ),
        };
        let declare = |kind| {
            let name = self.name("p");
            self.bind(name.clone(), kind);
            declaration(&name, kind, "")
        };
        let declarations = parameters.iter().map(declare).join(", ");
        let mut body: String = (0..statements).map(|_| self.statement()).collect();
        body += &result
            .map_or_else(String::new, |shape| format!("  return {};\n", self.expression(shape, 2)));
        (self.scope, self.counters, self.is_generic) = (outer_scope, outer_counters, false);
        self.nesting -= 1;

        let function = Function { name: self.name("f"), parameters, result: result.map(Vec::from) };
        self.items.push(format!("def {}({declarations}) {{\n{body}}}\n", function.name));
        self.functions.push(function.clone());
        function
    }

    fn kind(&mut self, depth: usize) -> Kind {
        if depth > 0 && self.rng.u8(..4) == 0 {
            self.structure(depth)
        } else {
            Kind::Tensor(self.shape())
        }
    }

    fn structure(&mut self, depth: usize) -> Kind {
        let name = self.name("S");
        let fields = (0..self.rng.usize(1..=3)).map(|_| self.kind(depth - 1)).collect_vec();
        let mut declarations =
            (0..).zip(&fields).map(|(index, kind)| declaration(&format!("f{index}"), kind, "var "));
        self.items.push(format!("struct {name} {{ {}; }}\n", declarations.join("; ")));
        Kind::Struct { name, fields }
    }

    /// A struct some of whose fields are literals.
    fn computed(&mut self, kind: &Kind) -> String {
        match kind {
            Kind::Struct { fields, .. } if self.rng.bool() => {
                format!("{{{}}}", fields.iter().map(|field| self.computed(field)).join(", "))
            }
            Kind::Tensor(shape) => self.expression(shape, 0),
            _ => self.literal(kind),
        }
    }

    fn literal(&mut self, kind: &Kind) -> String {
        match kind {
            Kind::Struct { fields, .. } => {
                format!("{{{}}}", fields.iter().map(|field| self.literal(field)).join(", "))
            }
            Kind::Tensor(shape) => {
                // Drawing from few seeds repeats whole literals, and some are splats.
                let mut numbers = Rng::with_seed(self.rng.u64(..30));
                let splat = (numbers.u8(..5) == 0).then(|| numbers.i32(-2..=2));
                nested(shape, &mut || {
                    splat.map_or_else(|| f64::from(numbers.i32(-1400..1400)) / 1000.0, f64::from)
                })
            }
        }
    }

    fn bind(&mut self, name: String, kind: &Kind) {
        match kind {
            Kind::Tensor(shape) => self.scope.push((name, shape.clone())),
            Kind::Struct { fields, .. } => {
                (0..)
                    .zip(fields)
                    .for_each(|(index, field)| self.bind(format!("{name}.f{index}"), field));
            }
        }
    }

    fn shape(&mut self) -> Shape {
        let shape = &self.shapes[self.rng.usize(..self.shapes.len())];
        match self.rng.u8(..8) {
            0 => Shape::new(),
            1 => reversed(shape),
            _ => shape.clone(),
        }
    }

    fn reshapable_to(&mut self, shape: &[u64]) -> Shape {
        match self.rng.u8(..5) {
            0 => vec![1; self.rng.usize(..3)],
            1 => vec![shape.iter().product()],
            2 => shape.to_vec(),
            _ => reversed(shape),
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }
}

fn declaration(name: &str, kind: &Kind, for_tensor: &str) -> String {
    match kind {
        Kind::Tensor(_) => format!("{for_tensor}{name}"),
        Kind::Struct { name: ty, .. } => format!("{ty} {name}"),
    }
}

fn nested(shape: &[u64], number: &mut dyn FnMut() -> f64) -> String {
    match shape.split_first() {
        Some((&extent, inner)) => {
            format!("[{}]", (0..extent).map(|_| nested(inner, number)).join(", "))
        }
        None => number().to_string(),
    }
}

fn reversed(shape: &[u64]) -> Shape {
    shape.iter().rev().copied().collect()
}
