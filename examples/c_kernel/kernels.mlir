// A library of kernels. A rule calls @dense, and pdlpy brings in both symbols.

#x86_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">
#arm_64 = #hal.executable.target<"llvm-cpu", "embedded-elf-arm_64">
#code = [#hal.executable.object<{path = "dense.o"}>]
!matrix = tensor<?x?xf32>
!buffer = memref<?x?xf32, strided<[?, 1], offset: ?>>

util.func @dense(%a: !matrix, %b: !matrix) -> !matrix {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = tensor.dim %a, %c0 : !matrix
  %k = tensor.dim %a, %c1 : !matrix
  %n = tensor.dim %b, %c1 : !matrix
  %c = flow.dispatch @dense_in_c::@rows[%m](%a, %b, %m, %n, %k)
    : (!matrix{%m, %k}, !matrix{%k, %n}, index, index, index) -> !matrix{%m, %n}
  util.return %c : !matrix
}

stream.executable private @dense_in_c attributes {
  hal.executable.objects = #hal.executable.objects<{#x86_64 = #code, #arm_64 = #code}>
} {
  // One workgroup for each row.
  stream.executable.export public @rows workgroups(%m: index) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    stream.return %m, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func private @dense_row(memref<f32>, index, memref<f32>, index, memref<f32>, index,
                                 index, index, index) attributes {hal.import.static, llvm.bareptr = true}
    func.func @rows(%a: !stream.binding, %b: !stream.binding, %c: !stream.binding,
                    %m: index, %n: index, %k: index) {
      %c0 = arith.constant 0 : index
      %row = stream.dispatch.workgroup.id[0] : index
      %a_buffer = stream.binding.subspan %a[%c0] : !stream.binding -> !buffer{%m, %k}
      %b_buffer = stream.binding.subspan %b[%c0] : !stream.binding -> !buffer{%k, %n}
      %c_buffer = stream.binding.subspan %c[%c0] : !stream.binding -> !buffer{%m, %n}
      %as:6 = iree_codegen.extract_strided_metadata %a_buffer : !buffer -> memref<f32>, index, index, index, index, index
      %bs:6 = iree_codegen.extract_strided_metadata %b_buffer : !buffer -> memref<f32>, index, index, index, index, index
      %cs:6 = iree_codegen.extract_strided_metadata %c_buffer : !buffer -> memref<f32>, index, index, index, index, index
      func.call @dense_row(%as#0, %as#1, %bs#0, %bs#1, %cs#0, %cs#1, %row, %n, %k)
        : (memref<f32>, index, memref<f32>, index, memref<f32>, index, index, index, index) -> ()
      return
    }
  }
}
