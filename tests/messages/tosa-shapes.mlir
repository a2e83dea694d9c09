// ----- shapes that mlir-opt lets through [--passes=tosa-validate]
func.func @f(%a: tensor<1x2x3xf32>, %b: tensor<1x3x2xf32>, %c: tensor<2x3x2xf32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %ones = tosa.const_shape {values = dense<1> : tensor<3xindex>} : () -> !tosa.shape<3>
  %0 = tosa.matmul %a, %a, %zero, %zero : (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x2x3xf32>
  %1 = tosa.matmul %a, %c, %zero, %zero : (tensor<1x2x3xf32>, tensor<2x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x2x2xf32>
  %2 = tosa.matmul %a, %b, %zero, %zero : (tensor<1x2x3xf32>, tensor<1x3x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x3x3xf32>
  %3 = tosa.mul %a, %a, %shift : (tensor<1x2x3xf32>, tensor<1x2x3xf32>, tensor<1xi8>) -> tensor<1x2x4xf32>
  %4 = tosa.reverse %a {axis = 0 : i32} : (tensor<1x2x3xf32>) -> tensor<1x3x2xf32>
  %5 = tosa.slice %a, %ones, %ones : (tensor<1x2x3xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x1x1xf32>
  return
}
