// RUN: toyc %s --passes=toy-to-llvm | FileCheck %s
// RUN: sed 's/memref<3xf64>/tensor<3xf64>/; s/memref[.]load/tensor.extract/' %s | not toyc -x=mlir --passes=toy-to-llvm 2>&1 | grep -i 'cannot .*lower'

// A buffer is a pointer, and what a loop carries becomes arguments of its block.
// CHECK-LABEL: llvm.func {{.*}}@total(%arg0: !llvm.ptr, %arg1: f64, %arg2: i64) -> f64
// CHECK:         llvm.cond_br %{{.*}}, ^[[BODY:bb[0-9]+]](%{{.*}}, %arg1 : i64, f64), ^[[EXIT:bb[0-9]+]](%arg1 : f64)
// CHECK:       ^[[BODY]](%[[I:.*]]: i64, %[[SUM:.*]]: f64):
// CHECK-NEXT:    llvm.getelementptr inbounds %arg0[%[[I]]]
// CHECK:         %[[NEXT:.*]] = llvm.fadd %[[SUM]],
// CHECK:         llvm.cond_br %{{.*}}, ^[[BODY]]({{.*}}), ^[[EXIT]](%[[NEXT]] : f64)
func.func private @total(%a: memref<3xf64>, %first: f64, %count: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %total = scf.for %i = %c0 to %count step %c1 iter_args(%sum = %first) -> (f64) {
    %term = memref.load %a[%i] : memref<3xf64>
    %next = arith.addf %sum, %term : f64
    scf.yield %next : f64
  }
  return %total : f64
}

func.func @main() {
  return
}
