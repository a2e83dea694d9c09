// RUN: toyc %s --passes=tosa-validate -allow-unregistered-dialect -o ours.mlir
// RUN: FileCheck %s < ours.mlir
// RUN: diff <(mlir-opt -allow-unregistered-dialect %s) <(mlir-opt -allow-unregistered-dialect ours.mlir)

// MLIR 22 cannot read these.
// RUN: toyc -x=mlir -emit=mlir <<< 'module attributes {tosa.a = [#tosa.level<8k>, #tosa.ext<mxfp_conv>, #tosa.block_size<BLOCK_SIZE_1>]} {}' | FileCheck %s --check-prefix=NEWER
// NEWER: [#tosa.level<"8k">, #tosa.ext<mxfp_conv>, #tosa.block_size<BLOCK_SIZE_1>]
// RUN: toyc -x=mlir -emit=mlir <<< 'module attributes {tosa.target_env = #tosa.target_env<specification_version = "1.0", level = 8k, profiles = [], extensions = []>} {}' | FileCheck %s --check-prefix=EMPTY
// EMPTY: level = "8k", profiles = [], extensions = []>

// CHECK: quant = [#tosa.unary_quant<input_zp = 1, output_zp = -2>, #tosa.conv_quant<input_zp = 3, weight_zp = 4>,
// CHECK-SAME: #tosa.matmul_quant<a_zp = 5, b_zp = 6>, #tosa.pad_quant<input_zp = 7>]
// CHECK-SAME: words = [#tosa.prof<pro_fp>, #tosa.specification_version<"1.1.draft">, #tosa.resize_mode<BILINEAR>,
"other.attributes"() {
  quant = [#tosa.unary_quant<output_zp = -2, input_zp = 1>, #tosa.conv_quant<input_zp = 3, weight_zp = 4>,
           #tosa.matmul_quant<b_zp = 6, a_zp = 5>, #tosa.pad_quant<input_zp = 7>],
  words = [#tosa.prof<"pro_fp">, #tosa.specification_version<"1.1.draft">, #tosa.resize_mode<BILINEAR>,
           #tosa.nan_mode<IGNORE>, #tosa.rounding_mode<DOUBLE_ROUND>, #tosa.level<none>, #tosa.ext<int4>]
} : () -> ()

// The validation looks at tosa ops alone, so the others may have any type.
func.func @f(%a: tensor<2x3xf32>, %wide: tensor<?xf64>) -> (tensor<3xi32>, tensor<6xf32>) {
  %long = "other.round"(%wide) : (tensor<?xf64>) -> tensor<1x1x1x1x1x1x?xi64>
  // CHECK: tosa.maximum %arg0, %arg0 {nan_mode = IGNORE} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %larger = "tosa.maximum"(%a, %a) <{nan_mode = #tosa.nan_mode<IGNORE>}> : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  // CHECK: tosa.argmax %1 {axis = 0 : i32} : (tensor<2x3xf32>) -> tensor<3xi32>
  %places = tosa.argmax %larger {axis = 0 : i32, nan_mode = PROPAGATE} : (tensor<2x3xf32>) -> tensor<3xi32>
  // CHECK: tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %shape = tosa.const_shape {values = dense<-1> : tensor<1xindex>} : () -> !tosa.shape<1>
  %flat = tosa.reshape %a, %shape : (tensor<2x3xf32>, !tosa.shape<1>) -> tensor<6xf32>
  return %places, %flat : tensor<3xi32>, tensor<6xf32>
}
