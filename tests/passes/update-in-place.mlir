// RUN: toyc %s --passes=update-in-place | FileCheck %s
func.func @main() {
  // CHECK: %[[ONLY:.*]] = memref.alloc
  // CHECK: %[[OTHER:.*]] = memref.alloc
  // CHECK-NOT: memref.alloc
  %a = memref.alloc() : memref<100x100xf64>
  %b = memref.alloc() : memref<100x100xf64>
  %c = memref.alloc() : memref<100x100xf64>
  toy.print %a : memref<100x100xf64>

  // Each element is read before it is written, and `%a` is not needed again.
  // CHECK:      affine.load %[[ONLY]]
  // CHECK-NEXT: affine.store %{{.*}}, %[[ONLY]]
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %0 = affine.load %a[%i, %j] : memref<100x100xf64>
      affine.store %0, %b[%i, %j] : memref<100x100xf64>
    }
  }

  // A transpose would overwrite what it has yet to read.
  // CHECK:      affine.load %[[ONLY]]
  // CHECK-NEXT: affine.store %{{.*}}, %[[OTHER]]
  affine.for %i = 0 to 100 {
    affine.for %j = 0 to 100 {
      %0 = affine.load %b[%j, %i] : memref<100x100xf64>
      affine.store %0, %c[%i, %j] : memref<100x100xf64>
    }
  }
  toy.print %c : memref<100x100xf64>
  return
}
