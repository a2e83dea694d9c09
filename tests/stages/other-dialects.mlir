// What toyc does not know passes through, and means the same to MLIR afterwards.
// RUN: toyc %s -emit=mlir -allow-unregistered-dialect | mlir-opt -allow-unregistered-dialect > ours
// RUN: mlir-opt -allow-unregistered-dialect %s | diff - ours

#shifted = affine_map<(d0)[s0] -> (d0 + s0)>
func.func @f(%n: index, %x: f32, %m: memref<?xf32, #shifted>) -> f32 {
  %pair:2 = "other.split"(%x) {kind = #other.kind<"a>b", [1]>} : (f32) -> (f32, !other.thing<3>)
  %sum = arith.addf %pair#0, %x : f32
  %fast = "arith.mulf"(%sum, %sum) <{fastmath = #arith.fastmath<fast>}> : (f32, f32) -> f32
  %scratch = memref.alloc() : memref<4xf32>
  "other.loop"() ({
    "other.jump"(%n)[^again] : (index) -> ()
  ^again(%i: index):
    "other.jump"(%i)[^again] : (index) -> ()
  }) {weights = dense<[1, 2]> : tensor<2xi32>} : () -> ()
  return %fast : f32
}
