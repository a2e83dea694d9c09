// RUN: toyc %s --passes=parallelize-loops | FileCheck %s

// CHECK-LABEL: @long(
// CHECK: affine.store
// CHECK-NEXT: }{{$}}
// CHECK-NEXT: } {toy.task = 128 : i64}
func.func @long(%a: memref<2048x1024xf64> {llvm.noalias}, %b: memref<2048x1024xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 1024 {
      %0 = affine.load %a[%i, %j] : memref<2048x1024xf64>
      affine.store %0, %b[%i, %j] : memref<2048x1024xf64>
    }
  }
  return
}

// Two rows would keep only two cores busy.
// CHECK-LABEL: @few_rows(
// CHECK: affine.store
// CHECK-NEXT: } {toy.task = 65536 : i64}
func.func @few_rows(%a: memref<2x1048576xf64> {llvm.noalias}, %b: memref<2x1048576xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 1048576 {
      %0 = affine.load %a[%i, %j] : memref<2x1048576xf64>
      affine.store %0, %b[%i, %j] : memref<2x1048576xf64>
    }
  }
  return
}

// CHECK-LABEL: @short(
// CHECK-NOT: toy.task
func.func @short(%a: memref<300x200xf64> {llvm.noalias}, %b: memref<300x200xf64> {llvm.noalias}) attributes {toy.temperature = "hot"} {
  affine.for %i = 0 to 300 {
    affine.for %j = 0 to 200 {
      %0 = affine.load %a[%i, %j] : memref<300x200xf64>
      affine.store %0, %b[%i, %j] : memref<300x200xf64>
    }
  }
  return
}
