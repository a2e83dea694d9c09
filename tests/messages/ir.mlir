// ----- old listing
func @main() {
  %0 = toy.constant dense<1.0> : tensor<2xf64>
  toy.print %0 : tensor<2xf64>
  toy.return
}
// ----- old generic listing
"toy.func"() ({
  "toy.return"() : () -> ()
}) {sym_name = "main", type = () -> ()} : () -> ()
// ----- Toy read as MLIR
def main() {
  print(1);
}
// ----- unknown ops, each reported once
toy.func @main() {
  %0 = toy.constnat dense<1.0> : tensor<2xf64>
  %1 = "other.op"(%0) : (tensor<2xf64>) -> tensor<2xf64>
  %2 = async.await %1
  toy.print %2 : tensor<2xf64>
  toy.return
}
// ----- the value of a constant
toy.func @main() {
  %0 = toy.constant {value = dense<1.0> : tensor<2xf64>}
  %1 = toy.constant {value = dense<1.0> : tensor<2xf64>} dense<2.0> : tensor<2xf64>
  %2 = toy.constant dense<[1.0, 2.0, 3.0]> : tensor<2xf64>
  %3 = toy.constant dense<[[1.0], [2.0, 3.0]]> : tensor<2x2xf64>
  %4 = toy.constant dense<1.0> : tensor<2xf32>
  %5 = toy.constant dense<"0x00"> : tensor<2xf64>
  toy.return
}
// ----- values
toy.func @main() {
  %square = toy.constant dense<1.0> : tensor<2x2xf64>
  %square = toy.constant dense<2.0> : tensor<2x2xf64>
  toy.print %sqare : tensor<2x2xf64>
  toy.print %square : tensor<2x3xf64>
  toy.return
}
// ----- used too early
toy.func @main() {
  toy.print %0 : tensor<f64>
  %0 = toy.constant dense<1.0> : tensor<f64>
  toy.return
}
// ----- syntax
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<2xf64>
  %1 = toy.transpose(%0 : tensor<2xf64>)
  %2 = toy.add %0 %0 : tensor<2xf64>
  %3 = toy.constant dense<−1.0> : tensor<2xf64>
  toy.print %0 : tensor<2xf64> loc(#nowhere)
  toy.return
// ----- malformed ops
toy.func @main() {
  %0 = "toy.print"() : () -> tensor<2xf64>
  %1 = "toy.constant"() : () -> tensor<2xf64>
  %2 = toy.constant dense<1.0> : tensor<0x2xf64>
  %3 = toy.constant dense<1.0> : tensor<100000x100000xf64>
  %4 = toy.transpose(%0 : tensor<2xf64>) to tensor<?xf64>
  toy.return %0 : tensor<2xf64>
}
// ----- no return
toy.func @main() {
}
// ----- shapes
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<2x3xf64>
  %1 = toy.transpose(%0 : tensor<2x3xf64>) to tensor<2x3xf64>
  %2 = toy.reshape(%0 : tensor<2x3xf64>) to tensor<4x2xf64>
  toy.return
}
// ----- a cast that is not true
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<2x3xf64>
  %1 = toy.cast %0 : tensor<2x3xf64> to tensor<*xf64>
  %2 = toy.cast %1 : tensor<*xf64> to tensor<6xf64>
  toy.return
}
// ----- structs
toy.func @main() {
  %0 = toy.struct_constant [dense<1.0> : tensor<f64>] : !toy.struct<tensor<*xf64>, tensor<*xf64>>
  %1 = toy.struct_access %0[2] : !toy.struct<tensor<*xf64>, tensor<*xf64>> -> tensor<*xf64>
  toy.return
}
// ----- calls
toy.func @twice(%x: tensor<*xf64>) {
  toy.return
}
toy.func @twice() {
  toy.return
}
toy.func @main() {
  toy.generic_call @twice() : () -> ()
  toy.generic_call @twicee() : () -> ()
  toy.return
}
// ----- recursion [-emit=mlir]
toy.func @main() {
  toy.generic_call @main() : () -> ()
  toy.return
}
// ----- an op that cannot be lowered
func.func @main() {
  %0 = arith.constant 1.0 : f64
  %1 = "arith.remf"(%0, %0) : (f64, f64) -> f64
  return
}
// ----- ops and forms that are not supported
func.func @main() {
  %0 = arith.constant 1.0 : f64
  %1 = arith.remf %0, %0 : f64
  %2 = affine.for %i = 0 to 4 iter_args(%sum = %0) -> f64 {
  }
  return
}
// ----- too few operands [-emit=mlir]
func.func @f(%x: f64) {
  %0 = arith.addf %x : f64
  return
}
// ----- slips in an affine listing
memref.global "private" constant @data : memref<2xf64> = dense<[1.0, 2.0]>
func.func @main() {
  %buffer = memref.alloc() : memref<3xf64>
  %one = arith.constant 1.0 : f64
  affine.for %i = 0 to 4 {
    affine.store %one, %buffer[%i] : memref<3xf64>
  }
  %far = arith.constant 99 : index
  %0 = affine.load %buffer[%far] : memref<3xf64>
  %data = memref.get_global @data : memref<2xf64>
  affine.store %one, %data[0] : memref<2xf64>
  memref.dealloc %buffer : memref<3xf64>
  memref.dealloc %buffer : memref<3xf64>
  return
}
// ----- missing closing brace
func.func @main() {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
  }
  affine.for %i = 0 to 2 {
  }
  return
}
// ----- missing opening brace
func.func @main() {
  affine.for %i = 0 to 2
    %0 = arith.constant 1.0 : f64
  }
  return
}
// ----- a value that does not reach its use on every path
llvm.func @f(%c: i1) -> f64 {
  llvm.cond_br %c, ^left, ^join
^left:
  %0 = llvm.mlir.constant(1.0 : f64) : f64
  llvm.br ^join
^join:
  llvm.return %0 : f64
}
// ----- another dialect without the flag [-emit=mlir]
"onnx.Relu"() : () -> ()
func.func private @f(!torch.int)
// ----- the custom form of another dialect [-emit=mlir -allow-unregistered-dialect]
func.func @f() attributes {note = "a brace in a string, {, is not to blame"} {
  other.custom "op"
  return
}
// ----- builtin types and attributes [-emit=mlir -allow-unregistered-dialect]
"a.b"() : () -> vector<?xf32>
"a.b"() : () -> tensor<2xtensor<f32>>
"a.b"() {value = 256 : i8} : () -> ()
"a.b"() {value = dense<[1, 2, 3]> : tensor<2xi32>} : () -> ()
"a.b"() {value = dense<"0x0x00000000000000"> : tensor<f64>} : () -> ()
"a.b"() {value = dense<1> : tensor<?xi32>} : () -> ()
"a.b"() {value = affine_map<(d0) -> (d1 + 1)>} : () -> ()
"a.b"() {value = 1, value = 2} : () -> ()
"a.b"() {value = #missing} : () -> ()
// ----- the structure of unknown ops [-emit=mlir -allow-unregistered-dialect]
"a.region"() ({
^entry:
  "a.branch"()[^entry] : () -> ()
  "a.after"() : () -> ()
}) : () -> ()
// ----- malformed loops and branches [--error-format=short]
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<f64>
  %1 = toy.if %0 : (tensor<f64>) -> tensor<f64> {
    toy.yield
  } else {
    toy.yield %0 : tensor<f64>
  }
  %2 = toy.while (%x = %0) : (tensor<f64>) -> tensor<f64> {
    toy.condition %x, %0 : tensor<f64>, tensor<f64>
  } do (%y) {
    toy.yield %y : tensor<f64>
  }
  "toy.for"(%0, %0) ({ toy.yield }) : (tensor<f64>, tensor<f64>) -> ()
  %3 = "toy.index"(%0) <{subscripts = array<i32: 0>}> : (tensor<f64>) -> tensor<f64>
  "toy.print_line"(%0) <{items = ["a"]}> : (tensor<f64>) -> ()
  toy.return
}
// ----- loop whose types do not fit [--error-format=short]
toy.func @main() {
  %0 = toy.constant dense<1.0> : tensor<f64>
  %1 = toy.constant dense<1.0> : tensor<2xf64>
  %2 = toy.for %i = %0 to %0 iter_args(%x = %0) : (tensor<f64>, tensor<f64>, tensor<f64>) -> tensor<f64> {
    toy.yield %1 : tensor<2xf64>
  }
  toy.return
}
