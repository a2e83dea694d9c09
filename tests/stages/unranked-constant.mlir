// The custom form has no place for the result's type, so this op stays generic.
// RUN: toyc %s -emit=mlir | FileCheck %s
// RUN: test "$(toyc %s)" = "1.000000 1.000000 "
toy.func @main() {
  // CHECK: "toy.constant"() {{.*}} -> tensor<*xf64>
  %0 = "toy.constant"() <{value = dense<1.0> : tensor<2xf64>}> : () -> tensor<*xf64>
  toy.print %0 : tensor<*xf64>
  toy.return
}
