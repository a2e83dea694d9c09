// RUN: toyc %s --passes=coalesce-loops | FileCheck %s

// CHECK-LABEL: @copy(
// CHECK: affine.for %[[I:.*]] = 0 to 3000
// CHECK-NEXT: affine.load %{{.*}}[%[[I]]] : memref<3000xf64>
func.func @copy(%a: memref<1000x3xf64> {llvm.noalias}, %b: memref<1000x3xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 3 {
      %0 = affine.load %a[%i, %j] : memref<1000x3xf64>
      affine.store %0, %b[%i, %j] : memref<1000x3xf64>
    }
  }
  return
}

// `%a` starts again with each row.
// CHECK-LABEL: @broadcast(
// CHECK-NEXT: = 0 to 1000
// CHECK-NEXT: = 0 to 3
func.func @broadcast(%a: memref<3xf64> {llvm.noalias}, %b: memref<1000x3xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 3 {
      %0 = affine.load %a[%j] : memref<3xf64>
      affine.store %0, %b[%i, %j] : memref<1000x3xf64>
    }
  }
  return
}
