//! `toy.print` and `toy.print_line`, as loops around `printf`.

use ir_core::function::Signature;
use ir_core::{NewOp, Op, Type, Value};
use toy_ir::dialect::{Item, PrintLine};

use super::emitter::Emitter;
use crate::dialects::layout::Layout;
use crate::dialects::llvm;

/// Marks a `toy.print` that the run-time library is to do, if it is there. The bytes are the same.
pub const IN_BULK: &str = "toy.bulk";

impl Emitter<'_> {
    pub fn print(&mut self, op: Op, buffer: Value, shape: &[u64]) {
        let mut with_loops = |e: &mut Self| {
            let first = e.integer(0);
            e.print_part(buffer, first, shape);
            Vec::new()
        };
        if self.annotation(op, IN_BULK).is_some() {
            let arguments = [&[buffer][..], &self.rank_and_extents(shape)].concat();
            self.call_library("toyrt_print", &arguments, None, &mut with_loops);
        } else {
            with_loops(self);
        }
    }

    // ANCHOR: print
    /// Prints the part at `index` among those of this shape.
    fn print_part(&mut self, buffer: Value, index: Value, shape: &[u64]) {
        let Some((&extent, inner)) = shape.split_first() else {
            return self.print_element("%f ", buffer, index);
        };
        let start = self.times(index, extent as i64);
        self.repeat(extent, |e, counter| {
            let index = e.plus(start, counter);
            e.print_part(buffer, index, inner);
            if !inner.is_empty() {
                e.printf("\n", &[]);
            }
        });
    }
    // ANCHOR_END: print

    pub fn print_line(&mut self, PrintLine { items }: PrintLine) {
        for (position, item) in items.into_iter().enumerate() {
            let space = if position == 0 { "" } else { " " };
            match item {
                Item::Text(text) => {
                    let text = self.text(Some(&format!("{space}{text}")));
                    self.printf("%s", &[text]);
                }
                Item::Value(old) => {
                    let (buffer, count) = (self.get(old), Layout::of(self, old).count() as i64);
                    let [first, second, end] = [0, 1, count].map(|index| self.integer(index));
                    self.print_element(&format!("{space}%.8g"), buffer, first);
                    if count > 1 {
                        self.counted_loop([second, end, second], &[], |e, index, _| {
                            e.print_element(" %.8g", buffer, index);
                            Vec::new()
                        });
                    }
                }
            }
        }
        self.printf("\n", &[]);
    }

    /// `printf` shows the sign of a NaN, which depends on the processor and on what LLVM folds.
    fn print_element(&mut self, format: &str, buffer: Value, index: Value) {
        let address = self.offset(buffer, Type::F64, index);
        let number = self.load(Type::F64, address);
        let choices =
            [self.compare("uno", [number, number]), self.float(f64::NAN.copysign(1.0)), number];
        let number = self.apply(&llvm::SELECT, &choices);
        self.printf(format, &[number]);
    }

    fn printf(&mut self, format: &str, arguments: &[Value]) {
        let signature =
            Signature { inputs: vec![self.pointer], results: vec![Type::I32], is_variadic: true };
        let ty = llvm::function_type(self, &signature);
        self.symbols.declare("printf", "external", || signature);
        let call = NewOp::new(&llvm::CALL)
            .property("callee", self.symbol_attribute("printf"))
            .property("var_callee_type", self.type_attribute(ty))
            .operands([self.text(Some(format))])
            .operands(arguments.iter().copied());
        self.insert(call.result(Type::I32));
    }
}
