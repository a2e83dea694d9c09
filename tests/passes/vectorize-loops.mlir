// RUN: toyc %s --passes=vectorize-loops | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK: affine.store
// CHECK-NEXT: } {toy.lanes = {{8|16}} : i64}
func.func @sum(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<300x1xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%i, %j] : memref<300x200xf64>
      %1 = affine.load %b[%i, 0] : memref<300x1xf64>
      %2 = arith.addf %1, %0 {toy.any_order} : f64
      affine.store %2, %b[%i, 0] : memref<300x1xf64>
    }
  }
  return
}

// These buffers may overlap.
// CHECK-LABEL: @aliased(
// CHECK-NOT: toy.lanes
func.func @aliased(%a: memref<300x200xf64>, %b: memref<300x200xf64>) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%i, %j] : memref<300x200xf64>
      affine.store %0, %b[%i, %j] : memref<300x200xf64>
    }
  }
  return
}

// CHECK-LABEL: @cold(
// CHECK-NOT: toy.lanes
func.func @cold(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<300x200xf64> {llvm.noalias}) attributes {toy.temperature = "cold"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%i, %j] : memref<300x200xf64>
      affine.store %0, %b[%i, %j] : memref<300x200xf64>
    }
  }
  return
}
