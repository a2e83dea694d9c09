module {
  func @edges(%image: tensor<?x1x8x8xf32>) -> !onnx.Seq<tensor<?x1x8x7xf32>> attributes {layout = #onnx.layout<NCHW>} {
    %no_bias = constant unit
    %filter = "onnx.Constant"() {value = dense<[[[[-1.0, 1.0]]]]> : tensor<1x1x1x2xf32>} : () -> tensor<1x1x1x2xf32>
    %steps = "onnx.Conv"(%image, %filter, %no_bias) {group = 1 : si64, onnx_node_name = "steps"} : (tensor<?x1x8x8xf32>, tensor<1x1x1x2xf32>, none) -> tensor<?x1x8x7xf32>
    %rises = onnx.Relu(%steps) : (tensor<?x1x8x7xf32>) -> tensor<?x1x8x7xf32>
    %again = onnx.Relu(%rises) : (tensor<?x1x8x7xf32>) -> tensor<?x1x8x7xf32>
    %list = onnx.SequenceConstruct(%again) : (tensor<?x1x8x7xf32>) -> !onnx.Seq<tensor<?x1x8x7xf32>>
    return %list : !onnx.Seq<tensor<?x1x8x7xf32>>
  }
  "onnx.EntryPoint"() {func = @edges} : () -> ()
}
