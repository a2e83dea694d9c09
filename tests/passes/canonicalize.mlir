// RUN: toyc %s --passes=canonicalize | FileCheck %s

// CHECK-LABEL: @transposes
// CHECK-NEXT:    %0 = toy.transpose(%arg0
// CHECK-NEXT:    toy.return %0
toy.func @transposes(%x: tensor<*xf64>) -> tensor<*xf64> {
  %0 = toy.transpose(%x : tensor<*xf64>) to tensor<*xf64>
  %1 = toy.transpose(%0 : tensor<*xf64>) to tensor<*xf64>
  %2 = toy.transpose(%1 : tensor<*xf64>) to tensor<*xf64>
  toy.return %2 : tensor<*xf64>
}

// CHECK-LABEL: @reshapes_and_casts
// CHECK-NEXT:    toy.return %arg0
toy.func @reshapes_and_casts(%x: tensor<6xf64>) -> tensor<6xf64> {
  %0 = toy.reshape(%x : tensor<6xf64>) to tensor<2x3xf64>
  %1 = toy.reshape(%0 : tensor<2x3xf64>) to tensor<6xf64>
  %2 = toy.cast %1 : tensor<6xf64> to tensor<6xf64>
  toy.return %2 : tensor<6xf64>
}

// CHECK-LABEL: @constants
// CHECK-NEXT:    %0 = toy.constant dense<{{\[\[}}1.000000e+00], [2.000000e+00]]> : tensor<2x1xf64>
// CHECK-NEXT:    %1 = toy.constant dense<5.000000e+00> : tensor<2x2xf64>
// CHECK-NEXT:    toy.print %0
// CHECK-NEXT:    toy.print %1
// CHECK-NEXT:    toy.print %1
// CHECK-NEXT:    toy.return
toy.func @constants() {
  %0 = toy.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %1 = toy.reshape(%0 : tensor<2xf64>) to tensor<2x1xf64>
  toy.print %1 : tensor<2x1xf64>
  %2 = toy.constant dense<5.0> : tensor<f64>
  %3 = toy.reshape(%2 : tensor<f64>) to tensor<2x2xf64>
  toy.print %3 : tensor<2x2xf64>
  %4 = toy.struct_constant [[dense<5.0> : tensor<2x2xf64>]] : !toy.struct<!toy.struct<tensor<*xf64>>>
  %5 = toy.struct_access %4[0] : !toy.struct<!toy.struct<tensor<*xf64>>> -> !toy.struct<tensor<*xf64>>
  %6 = toy.struct_access %5[0] : !toy.struct<tensor<*xf64>> -> tensor<*xf64>
  toy.print %6 : tensor<*xf64>
  toy.return
}
