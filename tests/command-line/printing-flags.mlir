// Each flag prints what it does in mlir-opt, except that toyc leaves out an empty set of `fastmath` flags.
// RUN: same() { diff -B <(toyc %s -emit=mlir -allow-unregistered-dialect -mlir-print-local-scope "$@") <(mlir-opt %s -allow-unregistered-dialect -mlir-print-local-scope "$@" | sed 's/ <{fastmath = #arith.fastmath<none>}>//'); }; same; same -mlir-print-debuginfo; same -mlir-print-debuginfo -mlir-pretty-debuginfo; same -mlir-print-unique-ssa-ids; same -mlir-print-value-users; same -mlir-print-value-users -mlir-print-op-generic; same -mlir-elide-elementsattrs-if-larger=2
// RUN: toyc %s -emit=mlir -allow-unregistered-dialect -mlir-print-skip-regions | grep -Fx 'module {...}'
// RUN: toyc %s -emit=mlir -allow-unregistered-dialect -mlir-print-elementsattrs-with-hex-if-larger=2 | FileCheck %s --check-prefix=HEX
// RUN: echo "def main() { print([$(seq -s, 200)]); }" | toyc -emit=mlir -mlir-print-elementsattrs-with-hex-if-larger=-1 | grep -F '2.000000e+02]>'
// HEX: dense<[1.000000e+00, 2.000000e+00]>
// HEX: dense<"0x000000000000F03F00000000000000400000000000000840">

!box = !other.box<4>
module {
func.func @f(%a: f64 loc(unknown), %unused: !box loc(unknown)) -> f64 {
  %one = arith.constant 1.0 : f64 loc(fused["a":1:2, unknown, fused["b":3:4, "c":5:6], "a":1:2])
  %sum = arith.addf %a, %one : f64 loc(callsite("a":1:2 at callsite("b":3:4 at "caf\C3\A9":5:6)))
  %square = arith.mulf %sum, %sum : f64 loc(callsite("name"("a":1:1) at "b":3:4))
  %pair:2 = "other.pair"(%square) ({
  ^bb0(%x: f64 loc(unknown)):
    "other.use"(%x, %a) : (f64, f64) -> () loc(fused["only":1:1])
  }, {
  ^bb0(%y: f64 loc(unknown)):
    "other.use"(%y, %y) : (f64, f64) -> () loc(fused<"why">["a":1:2 to 3:4, "name"])
  }) : (f64) -> (f64, f64) loc(unknown)
  "other.data"(%pair#0) {
    a = dense<[1.0, 2.0]> : tensor<2xf64>, b = dense<[1.0, 2.0, 3.0]> : tensor<3xf64>,
    c = dense<1.0> : tensor<9xf64>, d = dense<[1, 2, 3]> : tensor<3xi32>, e = dense<1> : tensor<9xi32>
  } : (f64) -> () loc(fused[])
  return %square : f64 loc("name")
} loc(unknown)
} loc(unknown)
