// RUN: toyc %s -emit=mlir -mlir-print-debuginfo | FileCheck %s
// RUN: toyc %s | FileCheck %s --check-prefix=PRINTS

!row = tensor<2xf64>
#ones = dense<1.0> : !row
#outer = loc("a.toy":1:2)

module @named attributes {note = "caf\C3\A9 \"quoted\""} {
  toy.func @main() attributes {list = [1, 2.5, unit, @main, {inner = 3 : i32}]} {
    // Values may have any name, and either form.
    %first = toy.constant {mark} #ones loc(#later)
    %second-one = "toy.constant"() {value = dense<"0x000000000000F03F0000000000000040"> : !row} : () -> !row
    %sum = "toy.add"(%first, %second-one) : (!row, !row) -> !row loc(callsite("f"("b.toy":3:4) at #outer))
    toy.print %sum : !row loc(fused[#outer, unknown, "x"])
    %spellings = toy.constant dense<[0.1, 84.743, 123456789.0, 1.0e23, 0x7FF0000000000000, -0.0]> : tensor<6xf64>
    toy.return
  }
}
#later = loc("c.toy":5:6 to :9)

// CHECK:      module @named attributes {note = "caf\C3\A9 \22quoted\22"} {
// CHECK-NEXT:   toy.func @main() attributes {list = [1, 2.500000e+00, unit, @main, {inner = 3 : i32}]} {
// CHECK-NEXT:     %0 = toy.constant {mark} dense<1.000000e+00> : tensor<2xf64> loc("c.toy":5:6 to :9)
// CHECK-NEXT:     %1 = toy.constant dense<[1.000000e+00, 2.000000e+00]> : tensor<2xf64> loc("mlir-text.mlir":12:19)
// CHECK-NEXT:     %2 = toy.add %0, %1 : tensor<2xf64> loc(callsite("f"("b.toy":3:4) at "a.toy":1:2))
// CHECK-NEXT:     toy.print %2 : tensor<2xf64> loc(fused["a.toy":1:2, "x"])
// CHECK-NEXT:     dense<[1.000000e-01, 84.742999999999995, 0x419D6F3454000000, 9.9999999999999991E+22, 0x7FF0000000000000, -0.000000e+00]>

// PRINTS: 2.000000 3.000000
