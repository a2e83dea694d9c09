// RUN: toyc %s --passes=affine-loop-fusion | FileCheck %s
!m = memref<2x2xf64>

// CHECK-LABEL: @fuses
// CHECK-COUNT-2: affine.for
// CHECK-NEXT:      affine.load %arg0[%arg3, %arg2]
// CHECK-NEXT:      affine.store {{.*}}, %alloc[%arg2, %arg3]
// CHECK-NEXT:      affine.load %alloc[%arg2, %arg3]
// CHECK-NOT:     affine.for
func.func @fuses(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %in[%j, %i] : !m
      affine.store %0, %a[%i, %j] : !m
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %a[%i, %j] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @reads_another_element
// CHECK-COUNT-4: affine.for
func.func @reads_another_element(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %in[%i, %j] : !m
      affine.store %0, %a[%i, %j] : !m
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %a[%j, %i] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @is_read_in_between
// CHECK-COUNT-4: affine.for
func.func @is_read_in_between(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %in[%i, %j] : !m
      affine.store %0, %a[%i, %j] : !m
    }
  }
  toy.print %a : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %a[%i, %j] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @input_changes_in_between
// CHECK-COUNT-4: affine.for
func.func @input_changes_in_between(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %in[%i, %j] : !m
      affine.store %0, %a[%i, %j] : !m
    }
  }
  affine.store %x, %in[0, 0] : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %a[%i, %j] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @overwrites_the_input
// CHECK-COUNT-4: affine.for
func.func @overwrites_the_input(%in: !m, %x: f64) {
  %a = memref.alloc() : !m
  %b = memref.alloc() : !m
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %b[%j, %i] : !m
      affine.store %0, %a[%i, %j] : !m
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      %0 = affine.load %a[%i, %j] : !m
      affine.store %0, %b[%i, %j] : !m
    }
  }
  toy.print %b : !m
  return
}

// CHECK-LABEL: @inside_a_loop
// CHECK:         scf.for
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.store
// CHECK-NEXT:        affine.load
func.func @inside_a_loop(%x: f64, %n: index) {
  %a = memref.alloc() : memref<2xf64>
  %b = memref.alloc() : memref<2xf64>
  scf.for %trip = %n to %n step %n {
    affine.for %i = 0 to 2 {
      affine.store %x, %a[%i] : memref<2xf64>
    }
    affine.for %i = 0 to 2 {
      %0 = affine.load %a[%i] : memref<2xf64>
      affine.store %0, %b[%i] : memref<2xf64>
    }
    toy.print %b : memref<2xf64>
  }
  return
}
