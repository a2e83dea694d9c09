// A buffer that is freed through a view, or by a callee, keeps its own allocation.
// RUN: toyc %s | FileCheck %s
// RUN: toyc %s -emit=jit | FileCheck %s
// CHECK: {{^(1.000000 ){4}$}}
func.func private @release(%buffer: memref<2000xf64>) {
  memref.dealloc %buffer : memref<2000xf64>
  return
}

func.func @main() {
  %one = arith.constant 1.0 : f64
  %a = memref.alloc() : memref<2000xf64>
  %b = memref.alloc() : memref<4xf64>
  affine.for %i = 0 to 2000 {
    affine.store %one, %a[%i] : memref<2000xf64>
  }
  affine.for %i = 0 to 4 {
    %0 = affine.load %a[%i] : memref<2000xf64>
    affine.store %0, %b[%i] : memref<4xf64>
  }
  toy.print %b : memref<4xf64>
  call @release(%a) : (memref<2000xf64>) -> ()
  %square = memref.reinterpret_cast %b to offset: [0], sizes: [2, 2], strides: [2, 1] : memref<4xf64> to memref<2x2xf64>
  memref.dealloc %square : memref<2x2xf64>
  return
}
