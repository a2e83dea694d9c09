// Every builtin type, attribute and location means the same to MLIR after a trip through toyc.
// RUN: toyc %s -emit=mlir -allow-unregistered-dialect -mlir-print-debuginfo -o ours.mlir
// RUN: mlir-opt -allow-unregistered-dialect %s > wanted
// RUN: mlir-opt -allow-unregistered-dialect ours.mlir | diff wanted -
// RUN: toyc ours.mlir -emit=mlir -allow-unregistered-dialect -mlir-print-debuginfo | diff ours.mlir -
// RUN: FileCheck %s < ours.mlir

!pair = tuple<i32, !other.box<"}">>
#tiles = affine_map<(d0, d1)[s0] -> (d0 floordiv 4, (d1 + s0) mod 8, -d0 * 2)>
#rows = #other.encoding<{order = [#tiles], arrow = (i1) -> i1}>
!source = () -> i32
#line = loc("caller.py":3:1)
#caller = #line

"any.scalars"() : () -> (i0, i1, i777, si8, ui64, index, none, complex<f32>, complex<i8>)
"any.floats"() : () -> (f16, bf16, tf32, f32, f64, f80, f128, f8E4M3FN, f8E8M0FNU, f4E2M1FN)
"any.tensors"() : () -> (tensor<f32>, tensor<*xi1>, tensor<0x?x3xindex>, tensor<2xf32, #rows>)
"any.vectors"() : () -> (vector<f32>, vector<2x[4]xi8>, tensor<2xvector<2xf16>>, tensor<2xvector<2xf16>>)
"any.memrefs"() : () -> (memref<*xf32, 1>, memref<?x?xf32, #tiles, "far">, memref<2xmemref<i1>>,
                          memref<4x4xf64, strided<[?, -1], offset: 3>>)
"any.others"() : () -> (!pair, tuple<>, (i1, i2) -> (), () -> (() -> i1), !other<"old" style>)
"any.aliased"() : !source

"any.numbers"() {
  small = -128 : i8, full = 255 : i8, hex = 0x7F : ui8, wide = 340282366920938463463374607431768211455 : ui128,
  plain = 7, double = -2.5e-3, single = 1.5 : f32, nan = 0x7FC00000 : f32, infinite = [0xFFF0000000000000 : f64],
  yes = true, flag, nothing = unit
} : () -> ()
"any.text"() {
  escapes = "tab\t quote\" byte\FF", accent = "é", typed = "x" : i32, "odd key" = @"odd name", nested = @a::@b,
  address = #other.url<file://here>
} : () -> ()
"any.containers"() {
  list = [1, 2.0, [], {inner = {}}, i32, (f32) -> f32], empty = array<i64>, shorts = array<i16: -1, 2>,
  bools = array<i1: true, false>, reals = array<f32: 1.5, -2.0>
} : () -> ()
"any.elements"() {
  splat = dense<1.5> : tensor<2x2xf64>, packed = dense<"0x000000000000F03F0000000000000040"> : tensor<2xf64>,
  bytes = dense<"0x0102"> : vector<2xi8>, bits = dense<[true, false]> : tensor<2xi1>, none = dense<> : tensor<0xf32>,
  complex = dense<[(1.0, -2.0), (0.0, 0.5)]> : tensor<2xcomplex<f32>>, words = dense<["a", "]"]> : tensor<2x!other.word>,
  sparse = sparse<[[0, 1], [1, 0]], [3, 4]> : tensor<2x2xi32>, blob = dense_resource<weights> : tensor<2xi8>
} : () -> ()
"any.affine"() {
  map = #tiles, swap = affine_map<(i, j) -> (j, i)>, set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 == 4, d0 <= 9)>,
  first = distinct[0]<1 : i8>, same = distinct[0]<1 : i8>, another = distinct[1]<>, place = loc("a":1:2)
} : () -> ()

// The same text again, and text that only starts the same.
"any.properties"() <{inner = {a = 1}, last = "}"}> : () -> ()
"any.properties"() <{inner = {a = 1}, last = "}}"}> : () -> ()
"any.properties"() <{axis = 1}> {axis = 2} : () -> ()
"any.properties"() <{axis = 1}> : () -> ()
"any.properties"() <[1, 2]> : () -> ()

"any.regions"() ({}, {
^entry:
}, {
  %early = "any.graph"(%late#1) : (i2) -> i1
  %late:2 = "any.graph"(%early) : (i1) -> (i1, i2)
}, {
^start(%x: i1 loc("argument")):
  "any.branch"(%x)[^loop, ^end] : (i1) -> ()
^loop:
  "any.branch"()[^loop] : () -> ()
^end:
  "any.return"() : () -> ()
}) : () -> ()

func.func private @declared(i32 {other.note} loc("model.py":7:9))

// CHECK: "any.range"() : () -> () loc("f.py":1:2 to 3:4)
"any.range"() : () -> () loc("f.py":1:2 to 3:4)
// CHECK: "any.call"() : () -> () loc(callsite("inner"("f.py":5:6) at "caller.py":3:1))
"any.call"() : () -> () loc(callsite("inner"("f.py":5:6) at #caller))
// CHECK: "any.fused"() : () -> () loc(fused<"why">["a", "b"])
"any.fused"() : () -> () loc(fused<"why">["a", "b"])
// CHECK: "any.later"() : () -> () loc("later.py":8:9)
"any.later"() : () -> () loc(#later)
#later = loc("later.py":8:9)

{-#
  dialect_resources: {builtin: {weights: "0x010000000102"}}
#-}
