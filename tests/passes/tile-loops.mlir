// RUN: toyc %s --passes=tile-loops | FileCheck %s

// CHECK-LABEL: @transpose(
// CHECK-COUNT-2: } {toy.tile = 64 : i64}
func.func @transpose(%a: memref<200x300xf64> {llvm.noalias}, %b: memref<300x200xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%j, %i] : memref<200x300xf64>
      affine.store %0, %b[%i, %j] : memref<300x200xf64>
    }
  }
  return
}

// CHECK-LABEL: @copy(
// CHECK-NOT: toy.tile
func.func @copy(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<300x200xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%i, %j] : memref<300x200xf64>
      affine.store %0, %b[%i, %j] : memref<300x200xf64>
    }
  }
  return
}
