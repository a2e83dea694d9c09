// An unknown op may do anything: no pass drops it, shares it, or moves code across its border.
// RUN: toyc %s -allow-unregistered-dialect --passes=inline,canonicalize,cse,dce | FileCheck %s

// CHECK-NOT: @unused
toy.func private @unused() {
  toy.return
}

// CHECK: toy.func private @mentioned
toy.func private @mentioned() {
  toy.return
}

// CHECK: toy.func private @called_inside
toy.func private @called_inside() {
  toy.return
}

// CHECK-LABEL: toy.func @main
// CHECK-NEXT:    [[ONE:%.*]] = toy.constant
// CHECK-NEXT:    "other.random"([[ONE]])
// CHECK-NEXT:    "other.random"([[ONE]])
// CHECK-NEXT:    "other.launch"
// CHECK-NEXT:      [[OWN:%.*]] = toy.constant
// CHECK-NEXT:      toy.print [[OWN]]
// CHECK-NEXT:      toy.generic_call @called_inside
toy.func @main() {
  %one = toy.constant dense<1.0> : tensor<f64>
  %first = "other.random"(%one) : (tensor<f64>) -> f32
  %second = "other.random"(%one) : (tensor<f64>) -> f32
  "other.launch"() ({
    %own = toy.constant dense<1.0> : tensor<f64>
    toy.print %own : tensor<f64>
    toy.generic_call @called_inside() : () -> ()
  }) {then = #other.callback<@mentioned>} : () -> ()
  toy.return
}
