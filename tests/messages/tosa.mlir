// ----- attributes [-emit=mlir]
module attributes {tosa.a = #tosa.unary_quant<input_zp = 1>} {}
module attributes {tosa.a = #tosa.conv_quant<input_zp = 1, input_zp = 2>} {}
module attributes {tosa.a = #tosa.matmul_quant<a_zp = 1, c_zp = 2>} {}
module attributes {tosa.a = #tosa.nan_mode<IGNORED>} {}
module attributes {tosa.a = #tosa.target_env<level = "8k">} {}
module attributes {tosa.a = #tosa.levl<none>} {}
// ----- ops that are wrong on any target [-emit=mlir]
func.func @f(%a: tensor<2x3xf32>, %b: tensor<3xf32>) {
  %0 = tosa.add %a, %b : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %1 = tosa.reduce_sum %b {axis = 1 : i32} : (tensor<3xf32>) -> tensor<1xf32>
  %2 = tosa.transpose %a {perms = array<i32: 0, 0>} : (tensor<2x3xf32>) -> tensor<2x2xf32>
  %3 = tosa.exp %b : (tensor<3xf32>) -> tensor<3xf16>
  return
}
// ----- ops that the target lacks, and one with no rules [--passes=tosa-validate]
func.func @f(%a: tensor<2xf64>, %b: tensor<2xbf16>, %c: tensor<?xf32>, %d: tensor<2xf32>) {
  %0 = tosa.abs %a : (tensor<2xf64>) -> tensor<2xf64>
  %1 = tosa.abs %b : (tensor<2xbf16>) -> tensor<2xbf16>
  %2 = tosa.abs %c : (tensor<?xf32>) -> tensor<?xf32>
  %3 = tosa.sigmoid %d : (tensor<2xf32>) -> tensor<2xf32>
  return
}
// ----- exporting what is lowered already [-emit=tosa]
func.func @main() {
  %0 = memref.alloc() : memref<2xf64>
  toy.print %0 : memref<2xf64>
  return
}
// ----- exporting a load that claims another shape [-emit=tosa]
toy.func @main() {
  %0 = toy.load "a.npy" : tensor<2xf64>
  %1 = toy.load "a.npy" : tensor<3xf64>
  toy.print %0 : tensor<2xf64>
  toy.print %1 : tensor<3xf64>
  toy.return
}
