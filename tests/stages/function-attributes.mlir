// RUN: toyc %s -emit=mlir | FileCheck %s

// CHECK: func.func private @marked(f64 {first}, f64) -> (f64 {result = 1 : i64}){{$}}
func.func private @marked(f64 {first}, f64) -> (f64 {result = 1})

// Empty dictionaries leave no trace, so the listing reads back to itself.
// CHECK: func.func private @unmarked() -> f64{{$}}
"func.func"() <{sym_name = "unmarked", sym_visibility = "private", function_type = () -> f64, res_attrs = [{}]}> ({
}) : () -> ()
