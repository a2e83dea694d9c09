// RUN: toyc %s --passes=affine-scalrep | FileCheck %s
!m = memref<2x2xf64>

// CHECK-LABEL: @forwards
// CHECK-NEXT:    memref.alloc
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.store %arg1, %alloc[
// CHECK-NEXT:      }
func.func @forwards(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.store %x, %a[%i, %j] : !m
      %0 = affine.load %a[%i, %j] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @loads_once
// CHECK:         %[[X:.*]] = affine.load
// CHECK-NEXT:    arith.addf %[[X]], %[[X]]
func.func @loads_once(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %in[%i, %j] : !m
      %1 = affine.load %in[%i, %j] : !m
      %2 = arith.addf %0, %1 : f64
      affine.store %2, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @the_loop_changes_it
// CHECK:         affine.load %alloc[0, 0]
func.func @the_loop_changes_it(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.store %x, %b[0, 0] : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %b[0, 0] : !m
      %1 = arith.addf %0, %0 : f64
      affine.store %1, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}
