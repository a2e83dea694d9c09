// RUN: toyc %s --passes=interchange-loops | FileCheck %s

// CHECK-LABEL: @sum_of_transpose(
// CHECK-NEXT: affine.for %[[J:.*]] = 0 to 200
// CHECK-NEXT: affine.for %[[I:.*]] = 0 to 300
// CHECK-NEXT: affine.load %arg0[%[[J]], %[[I]]]
func.func @sum_of_transpose(%a: memref<200x300xf64> {llvm.noalias}, %b: memref<300x1xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%j, %i] : memref<200x300xf64>
      %1 = affine.load %b[%i, 0] : memref<300x1xf64>
      %2 = arith.addf %1, %0 {toy.any_order} : f64
      affine.store %2, %b[%i, 0] : memref<300x1xf64>
    }
  }
  return
}

// Nothing says that these terms may be reordered.
// CHECK-LABEL: @ordered_sum(
// CHECK-NEXT: affine.for %{{.*}} = 0 to 300
func.func @ordered_sum(%a: memref<200x300xf64> {llvm.noalias}, %b: memref<300x1xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%j, %i] : memref<200x300xf64>
      %1 = affine.load %b[%i, 0] : memref<300x1xf64>
      %2 = arith.addf %1, %0 : f64
      affine.store %2, %b[%i, 0] : memref<300x1xf64>
    }
  }
  return
}
