// RUN: toyc %s --passes=cse | FileCheck %s

// CHECK-LABEL: @only_the_same_is_shared
// CHECK-NEXT:    %0 = toy.sub %arg0, %arg1
// CHECK-NEXT:    %1 = toy.sub %arg1, %arg0
// CHECK-NEXT:    %2 = toy.add %arg0, %arg1
// CHECK-NEXT:    %3 = toy.constant dense<0.000000e+00>
// CHECK-NEXT:    %4 = toy.constant dense<-0.000000e+00>
// CHECK-NEXT:    toy.print %0
// CHECK-NEXT:    toy.print %0
toy.func @only_the_same_is_shared(%a: tensor<f64>, %b: tensor<f64>) {
  %0 = toy.sub %a, %b : tensor<f64>
  %1 = toy.sub %a, %b : tensor<f64>
  %2 = toy.sub %b, %a : tensor<f64>
  %3 = toy.add %a, %b : tensor<f64>
  %4 = toy.constant dense<0.0> : tensor<f64>
  %5 = toy.constant dense<-0.0> : tensor<f64>
  toy.print %0 : tensor<f64>
  toy.print %1 : tensor<f64>
  toy.return
}

// CHECK-LABEL: @a_loop_keeps_its_values
// CHECK:         affine.for
// CHECK-NEXT:      arith.negf
// CHECK-NEXT:    }
// CHECK-NEXT:    arith.negf
func.func @a_loop_keeps_its_values(%x: f64) {
  affine.for %i = 0 to 2 {
    %0 = arith.negf %x : f64
  }
  %1 = arith.negf %x : f64
  return
}
