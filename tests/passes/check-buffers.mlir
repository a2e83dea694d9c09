// The subscript ends at the last element, so this passes. Any more and it is refused.
// RUN: toyc %s --passes=check-buffers > /dev/null
// RUN: sed 's/ + 1]/ + 2]/' %s | not toyc -x=mlir --passes=check-buffers 2>&1 | grep 'a subscript reaches 6, outside a dimension of 6'
// RUN: sed 's/toy[.]print/memref.dealloc/' %s | not toyc -x=mlir --passes=check-buffers 2>&1 | grep 'frees the same buffer on each turn'
func.func @fill(%x: f64) {
  %a = memref.alloc() : memref<6xf64>
  affine.for %i = 0 to 3 {
    affine.store %x, %a[%i * 2 + 1] : memref<6xf64>
    toy.print %a : memref<6xf64>
  }
  return
}
