// RUN: toyc %s --passes=pack-products | FileCheck %s

// CHECK-LABEL: @matrices(
// CHECK: } {toy.packed}
func.func @matrices(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<200x100xf64> {llvm.noalias}, %c: memref<300x100xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %k = 0 to 200 {
      affine.for %j = 0 to 100 {
        %0 = affine.load %a[%i, %k] : memref<300x200xf64>
        %1 = affine.load %b[%k, %j] : memref<200x100xf64>
        %2 = arith.mulf %0, %1 : f64
        %3 = affine.load %c[%i, %j] : memref<300x100xf64>
        %4 = arith.addf %3, %2 {toy.any_order} : f64
        affine.store %4, %c[%i, %j] : memref<300x100xf64>
      }
    }
  }
  return
}

// Each number of `%a` is used once, so copying it would not pay.
// CHECK-LABEL: @vector(
// CHECK-NOT: toy.packed
func.func @vector(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<200x1xf64> {llvm.noalias}, %c: memref<300x1xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %k = 0 to 200 {
      affine.for %j = 0 to 1 {
        %0 = affine.load %a[%i, %k] : memref<300x200xf64>
        %1 = affine.load %b[%k, %j] : memref<200x1xf64>
        %2 = arith.mulf %0, %1 : f64
        %3 = affine.load %c[%i, %j] : memref<300x1xf64>
        %4 = arith.addf %3, %2 {toy.any_order} : f64
        affine.store %4, %c[%i, %j] : memref<300x1xf64>
      }
    }
  }
  return
}
