// Version 0.1.0's `fuse-rows` made `rows.call`, and marks on loops. Such a listing still runs.
// Five rows in blocks of two end with a block that repeats a row.
// RUN: toyc %s | FileCheck %s
// RUN: toyc %s -emit=jit | FileCheck %s
// RUN: sed 's/rows = 2 :/rows = 3 :/' %s | not toyc -x=mlir 2>&1 | grep 'must take a block'
// RUN: sed 's/rows = 2 :/rows = 0 :/' %s | not toyc -x=mlir 2>&1 | grep 'buffers of one height'
// CHECK:      10.000000 20.000000
// CHECK-NEXT: 30.000000 40.000000
// CHECK-NEXT: 50.000000 60.000000
// CHECK-NEXT: 70.000000 80.000000
// CHECK-NEXT: 90.000000 100.000000
memref.global "private" constant @constant_0 : memref<5x2xf64> = dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0], [9.0, 10.0]]>

func.func private @rows_0(%arg0: f64, %arg1: memref<2x2xf64>, %arg2: memref<2x2xf64> {llvm.noalias}) {
  affine.for %arg3 = 0 to 2 {
    affine.for %arg4 = 0 to 2 {
      %0 = affine.load %arg1[%arg3, %arg4] : memref<2x2xf64>
      %1 = arith.mulf %0, %arg0 : f64
      affine.store %1, %arg2[%arg3, %arg4] : memref<2x2xf64>
    } {toy.lanes = 8 : i64, toy.tile = 64 : i64}
  } {toy.task = 64 : i64, toy.tile = 64 : i64}
  return
}

func.func @main() {
  %cst = arith.constant 1.000000e+01 : f64
  %alloc = memref.alloc() : memref<5x2xf64>
  %0 = memref.get_global @constant_0 : memref<5x2xf64>
  rows.call @rows_0(%cst, %0, %alloc) {moving = array<i64: 1, 2>, rows = 2 : i64} : (f64, memref<5x2xf64>, memref<5x2xf64>) -> ()
  toy.print %alloc : memref<5x2xf64>
  memref.dealloc %alloc : memref<5x2xf64>
  return
}
