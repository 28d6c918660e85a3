"""The ways in which a size can travel from an assumption to a matmul's operand.

A route starts from the index `%m` and from `%x`, a tensor with `%m` rows. It ends in a tensor
`%a` or an index `%n`, which has the same bounds and divisor as `%m`. `$T` is the type of `%x`,
`$B` that of a buffer like it, and `$USE` marks the matmul's place if that is inside a region.
"""

_FILL = "linalg.fill ins(%half : f16) outs({} : $T) -> $T"
_SUBSPAN = (
    "hal.interface.binding.subspan layout(<bindings = [#hal.pipeline.binding<storage_buffer>]>)"
    " binding(0) alignment(64) offset(%c0)"
)
_DISPATCH_TENSOR = "!iree_tensor_ext.dispatch.tensor<readonly:$T>"
_SAME = "affine_map<(i, j) -> (i, j)>"
_PAD = "{\n^bb0(%i: index, %j: index):\n tensor.yield %half : f16\n}"


def _loaded(*steps, type_="$B"):
    return "\n".join([*steps, f"%a = iree_codegen.load_from_buffer %buffer : {type_} -> $T"])


def _at_least_zero(*steps):
    """The least `%gap` is zero, so `%m + 256 * %gap` is just as good as `%m`."""
    return "\n".join(
        [*steps, "%n = affine.apply affine_map<()[m, g] -> (m + 256 * g)>()[%m, %gap]"]
    )


def _at_least_one(*steps):
    return _at_least_zero(*steps, "%gap = arith.subi %v, %c1 : index")


def _at_most(limit, *steps):
    return _at_least_zero(*steps, f"%gap = affine.apply affine_map<()[v] -> ({limit} - v)>()[%v]")


SHAPES = {
    "empty": "%a = tensor.empty(%m) : $T",
    "splat": "%a = tensor.splat %half[%m] : $T",
    "generate": f"%a = tensor.generate %m {_PAD} : $T",
    "dim": "%n = tensor.dim %x, %c0 : $T",
    "dim_of_generate": f"%g = tensor.generate %m {_PAD} : $T\n%n = tensor.dim %g, %c0 : $T",
    "dim_at_computed_index": "%i = arith.subi %c1, %c1 : index\n%n = tensor.dim %x, %i : $T",
    "cast": """%y = tensor.cast %x : $T to tensor<?x?xf16>
        %a = tensor.cast %y : tensor<?x?xf16> to $T""",
    "cast_through_unranked": """%y = tensor.cast %x : $T to tensor<*xf16>
        %a = tensor.cast %y : tensor<*xf16> to $T""",
    "bitcast": """%y = tensor.empty(%m) : tensor<?x512xi16>
        %a = tensor.bitcast %y : tensor<?x512xi16> to $T""",
    "expand": """%y = tensor.empty(%any) : tensor<?xf16>
        %a = tensor.expand_shape %y [[0, 1]] output_shape [%m, 512] : tensor<?xf16> into $T""",
    "expand_of_collapse": """%y = tensor.collapse_shape %x [[0, 1]] : $T into tensor<?xf16>
        %a = tensor.expand_shape %y [[0, 1]] output_shape [%any, 512] : tensor<?xf16> into $T""",
    "collapse": """%q = arith.floordivsi %m, %c4 : index
        %y = tensor.empty(%q) : tensor<4x?x512xf16>
        %a = tensor.collapse_shape %y [[0, 1], [2]] : tensor<4x?x512xf16> into $T""",
    "collapse_of_two_dynamic": """%y = tensor.empty(%positive, %m) : tensor<?x?x512xf16>
        %a = tensor.collapse_shape %y [[0, 1], [2]] : tensor<?x?x512xf16> into $T""",
    "collapse_of_expand": """%y = tensor.expand_shape %x [[0, 1], [2]] output_shape [%any, %other, 512] : $T into tensor<?x?x512xf16>
        %a = tensor.collapse_shape %y [[0, 1], [2]] : tensor<?x?x512xf16> into $T""",
    "slice": "%a = tensor.extract_slice %unknown[%any, 0] [%m, 512] [%other, 1] : $T to $T",
    "slice_that_drops_a_dim": """%y = tensor.empty(%any) : tensor<4x?x512xf16>
        %a = tensor.extract_slice %y[%any, 0, 0] [1, %m, 512] [1, 1, 1] : tensor<4x?x512xf16> to $T""",
    "insert_slice": "%a = tensor.insert_slice %unknown into %x[0, 0] [%any, 512] [1, 1] : $T into $T",
    "insert": "%a = tensor.insert %half into %x[%any, %other] : $T",
    "pad": f"""%less = arith.subi %m, %c4 : index
        %y = tensor.empty(%less) : $T
        %a = tensor.pad %y low[3, 0] high[%c1, 0] {_PAD} : $T to $T""",
    "pad_to_size": f"""%rows = tensor.dim %unknown, %c0 : $T
        %rest = arith.subi %m, %rows : index
        %a = tensor.pad %unknown low[0, 0] high[%rest, 0] {_PAD} : $T to $T""",
    "concat": """%less = arith.subi %m, %c4 : index
        %y = tensor.empty(%less) : $T
        %z = tensor.empty() : tensor<4x512xf16>
        %a = tensor.concat dim(0) %y, %z : ($T, tensor<4x512xf16>) -> $T""",
    **{
        f"concat_across_{name}": f"""%y = tensor.empty({first}) : tensor<?x256xf16>
        %z = tensor.empty({second}) : tensor<?x256xf16>
        %a = tensor.concat dim(1) %y, %z : (tensor<?x256xf16>, tensor<?x256xf16>) -> $T"""
        for name, first, second in [("first", "%m", "%any"), ("second", "%any", "%m")]
    },
    "fill": "%a = " + _FILL.format("%x"),
    "copy": "%a = linalg.copy ins(%unknown : $T) outs(%x : $T) -> $T",
    "second_result": f"""%first, %a = linalg.generic {{indexing_maps = [{_SAME}, {_SAME}], iterator_types = ["parallel", "parallel"]}} outs(%unknown, %x : $T, $T) {{
        ^bb0(%p: f16, %q: f16):
          linalg.yield %half, %half : f16, f16
        }} -> ($T, $T)""",
    "map": "%a = linalg.map { math.exp } ins(%unknown : $T) outs(%x : $T)",
    "reduce": """%y = tensor.empty(%any) : tensor<?x512x4xf16>
        %a = linalg.reduce { arith.addf } ins(%y : tensor<?x512x4xf16>) outs(%x : $T) dimensions = [2]""",
    "reduce_with_body": """%y = tensor.empty(%any) : tensor<?x512x4xf16>
        %a = linalg.reduce ins(%y : tensor<?x512x4xf16>) outs(%x : $T) dimensions = [2] (%p: f16, %q: f16) {
          linalg.yield %p : f16
        }""",
    "transpose": """%y = tensor.empty(%any) : tensor<512x?xf16>
        %a = linalg.transpose ins(%y : tensor<512x?xf16>) outs(%x : $T) permutation = [1, 0]""",
    "broadcast": """%y = tensor.empty() : tensor<512xf16>
        %a = linalg.broadcast ins(%y : tensor<512xf16>) outs(%x : $T) dimensions = [0]""",
    "softmax": "%a = linalg.softmax dimension(1) ins(%unknown : $T) outs(%x : $T) -> $T",
    "elementwise": "%a = linalg.elementwise <exp> ins(%unknown : $T) outs(%x : $T) -> $T",
    "pack": """%y = tensor.empty(%any) : tensor<?xf16>
        %a = linalg.pack %y padding_value(%half : f16) inner_dims_pos = [0] inner_tiles = [512] into %x : tensor<?xf16> -> $T""",
    "unpack": """%y = tensor.empty(%any, %other) : tensor<?x512x?xf16>
        %a = linalg.unpack %y inner_dims_pos = [0] inner_tiles = [%other] into %x : tensor<?x512x?xf16> -> $T""",
    "transfer_write": """%v = arith.constant dense<0.0> : vector<4xf16>
        %a = vector.transfer_write %v, %x[%any, %other] : vector<4xf16>, $T""",
    "materialize": "%a = bufferization.materialize_in_destination %unknown in %x : ($T, $T) -> $T",
    "scatter": """%where = tensor.empty(%any) : tensor<?xi32>
        %a = iree_linalg_ext.scatter dimension_map = [0] unique_indices(true) ins(%unknown, %where : $T, tensor<?xi32>) outs(%x : $T) {
        ^bb0(%p: f16, %q: f16):
          iree_linalg_ext.yield %p : f16
        } -> $T""",
    "map_store": """%a = iree_linalg_ext.map_store %unknown into %x {
        ^bb0(%i: index, %j: index):
          iree_linalg_ext.yield %i, %j, %flag : index, index, i1
        } : $T into $T -> $T""",
    "ukernel_call": '%a = iree_codegen.ukernel.generic "f" ins(%unknown : $T) outs(%x : $T) (%any : index) -> $T',
    "to_layout": "%a = iree_vector_ext.to_layout %x to layout(#iree_vector_ext.nested_layout<subgroup_tile = [1, 1], batch_tile = [1, 1], outer_tile = [1, 1], thread_tile = [1, 1], element_tile = [256, 512], subgroup_strides = [0, 0], thread_strides = [0, 0]>) : $T",
    "select": f"%y = {_FILL.format('%x')}\n%a = arith.select %flag, %x, %y : $T",
    "select_by_element": f"""%y = {_FILL.format("%x")}
        %mask = tensor.empty(%any) : tensor<?x512xi1>
        %a = arith.select %mask, %unknown, %y : tensor<?x512xi1>, $T""",
    "select_by_mask": f"""%y = {_FILL.format("%unknown")}
        %mask = tensor.empty(%m) : tensor<?x512xi1>
        %a = arith.select %mask, %unknown, %y : tensor<?x512xi1>, $T""",
    "select_on_constant": "%yes = arith.constant true\n%a = arith.select %yes, %x, %unknown : $T",
    "if": """%a = scf.if %flag -> $T {
          scf.yield %x : $T
        } else {
          %more = arith.addi %m, %c256 : index
          %y = tensor.empty(%more) : $T
          scf.yield %y : $T
        }""",
    "for": f"""%a = scf.for %i = %c0 to %any step %c1 iter_args(%y = %x) -> $T {{
          %z = {_FILL.format("%y")}
          scf.yield %z : $T
        }}""",
    "for_that_remakes": """%a = scf.for %i = %c0 to %any step %c1 iter_args(%y = %x) -> $T {
          %rows = tensor.dim %y, %c0 : $T
          %z = tensor.empty(%rows) : $T
          scf.yield %z : $T
        }""",
    "inside_for": f"""%r:2 = scf.for %i = %c0 to %any step %c1 iter_args(%y = %unknown, %a = %x) -> ($T, $T) {{
          $USE
          %z = {_FILL.format("%a")}
          scf.yield %x, %z : $T, $T
        }}""",
    "nested_for": f"""%a = scf.for %i = %c0 to %any step %c1 iter_args(%y = %x) -> $T {{
          %inner = scf.for %j = %c0 to %any step %c1 iter_args(%z = %y) -> $T {{
            %filled = {_FILL.format("%z")}
            scf.yield %filled : $T
          }}
          scf.yield %inner : $T
        }}""",
    "affine_for": f"""%a = affine.for %i = 0 to %any iter_args(%y = %x) -> $T {{
          %z = {_FILL.format("%y")}
          affine.yield %z : $T
        }}""",
    "forall": """%a = scf.forall (%i) in (%any) shared_outs(%y = %x) -> $T {
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %unknown into %y[%i, 0] [%other, 512] [1, 1] : $T into $T
          }
        }""",
    "inside_forall": """%r = scf.forall (%i, %j) in (%any, 4) shared_outs(%a = %x) -> $T {
          $USE
          scf.forall.in_parallel {}
        }""",
    "inside_dispatch_region": "%r = flow.dispatch.region -> (tensor<f32>) {\n%a = tensor.empty(%m) : $T\n$USE\n%s = tensor.empty() : tensor<f32>\nflow.return %s : tensor<f32>\n}",
    "dispatch_load": f"""%source = {_SUBSPAN} : {_DISPATCH_TENSOR}{{%any}}
        %a = iree_tensor_ext.dispatch.tensor.load %source, offsets = [%other, 0], sizes = [%m, 512], strides = [1, 1] : {_DISPATCH_TENSOR}{{%any}} -> $T""",
    "import": "%a = hal.tensor.import %view : !hal.buffer_view -> $T{%m}",
    "tie_shape": "%a = flow.tensor.tie_shape %unknown : $T{%m}",
    "flow_reshape": "%a = flow.tensor.reshape %unknown : $T{%any} -> $T{%m}",
    "subspan": _loaded(f"%buffer = {_SUBSPAN} : $B{{%m}}"),
    "alloc": _loaded("%buffer = memref.alloc(%m) : $B"),
    "alloca": _loaded("%buffer = memref.alloca(%m) : $B"),
    "memref_dim": "%b = memref.alloc(%m) : $B\n%n = memref.dim %b, %c0 : $B",
    "memref_cast": _loaded(
        "%b = memref.alloc(%m, %any) : memref<?x?xf16>",
        "%buffer = memref.cast %b : memref<?x?xf16> to $B",
    ),
    "assume_alignment": _loaded(
        "%b = memref.alloc(%m) : $B", "%buffer = memref.assume_alignment %b, 64 : $B"
    ),
    "fat_buffer": _loaded(
        "%b = memref.alloc(%m) : $B",
        "%buffer = amdgpu.fat_raw_buffer_cast %b validBytes(%wide) : $B to memref<?x512xf16, #amdgpu.address_space<fat_raw_buffer>>",
        type_="memref<?x512xf16, #amdgpu.address_space<fat_raw_buffer>>",
    ),
    "subview": _loaded(
        "%b = memref.alloc(%any) : $B",
        "%buffer = memref.subview %b[0, 0] [%m, 512] [1, 1] : $B to memref<?x512xf16, strided<[512, 1]>>",
        type_="memref<?x512xf16, strided<[512, 1]>>",
    ),
    "memref_expand": _loaded(
        "%b = memref.alloc(%any) : memref<?xf16>",
        "%buffer = memref.expand_shape %b [[0, 1]] output_shape [%m, 512] : memref<?xf16> into $B",
    ),
    "memref_collapse": _loaded(
        "%b = memref.alloc(%m) : memref<1x?x512xf16>",
        "%buffer = memref.collapse_shape %b [[0, 1], [2]] : memref<1x?x512xf16> into $B",
    ),
    "memref_view": """%bytes = memref.alloc(%any) : memref<?xi8>
        %b = memref.view %bytes[%other][%m] : memref<?xi8> to $B
        %n = memref.dim %b, %c0 : $B""",
    "strided_metadata": """%b = memref.alloc(%m) : $B
        %base, %offset, %n, %columns, %strides:2 = memref.extract_strided_metadata %b : $B -> memref<f16>, index, index, index, index, index""",
    "round_trip_through_buffer": "%b = bufferization.to_buffer %x : $T to $B\n%a = bufferization.to_tensor %b : $B to $T",
}

INDICES = {
    "assumed_again": "%n = util.assume.int %m<umax = 1000000> : index",
    "second_assumed": "%first, %n = util.assume.int %any<umin = 1>, %m<udiv = 2> : index, index",
    "ordinal": "%n = iree_tensor_ext.dispatch.workload.ordinal %m, 0 : index",
    "add_and_subtract": "%s = arith.addi %any, %m : index\n%n = arith.subi %s, %any : index",
    **{
        name: f"%s = arith.muli %m, %c4 overflow<nsw> : index\n%n = arith.{name} %s, %c4 : index"
        for name in ("divui", "divsi", "floordivsi", "ceildivsi", "ceildivui")
    },
    "shifts": "%s = arith.shli %m, %c4 : index\n%n = arith.shrui %s, %c4 : index",
    "casts": "%s = arith.index_cast %m : index to i64\n%n = arith.index_cast %s : i64 to index",
    **{
        name: f"%s = arith.addi %m, %c256 : index\n%n = arith.{name} %s, %m : index"
        for name in ("minsi", "minui")
    },
    "maxui": "%n = arith.maxui %c256, %m : index",
    "maxsi": "%u = util.assume.int %m<umax = 8192> : index\n%n = arith.maxsi %c256, %u : index",
    "or_with_zero": "%n = arith.ori %m, %c0 : index",
    "and_with_itself": "%n = arith.andi %m, %m : index",
    "xor_twice": "%s = arith.xori %m, %any : index\n%n = arith.xori %s, %any : index",
    "masked": "%mask = arith.constant -4 : index\n%s = arith.addi %m, %c1 : index\n%n = arith.andi %s, %mask : index",
    "compared": "%less = arith.cmpi slt, %c1, %c4 : index\n%n = arith.select %less, %m, %any : index",
    "folded_constant": "%s = arith.andi %c256, %c4 : index\n%n = arith.addi %m, %s : index",
    "through_a_tensor": """%s = tensor.from_elements %any, %m : tensor<2xindex>
        %n = tensor.extract %s[%c1] : tensor<2xindex>""",
    "align": "%n = util.align %m, %c4 : index",
    "affine_apply": "%n = affine.apply affine_map<(d)[s] -> ((d * 2 + s) floordiv 3)>(%m)[%m]",
    "affine_min": "%n = affine.min affine_map<()[s] -> (s, s + 1)>()[%m]",
    "affine_max": "%u = util.assume.int %m<umax = 8192> : index\n%n = affine.max affine_map<()[s] -> (s, 7)>()[%u]",
    "linearize": """%q = arith.floordivsi %m, %c4 : index
        %n = affine.linearize_index [%q, %c0] by (4) : index""",
    "linearize_with_bound": """%q = arith.floordivsi %m, %c4 : index
        %n = affine.linearize_index disjoint [%c0, %q, %c0] by (2, %any, 4) : index""",
    "delinearize": """%s = arith.muli %m, %c4 : index
        %n, %rest = affine.delinearize_index %s into (4) : index, index""",
    "delinearize_with_bound": """%s = arith.muli %m, %c4 : index
        %n, %p, %q = affine.delinearize_index %s into (%any, 2, 2) : index, index, index""",
    "broadcast_in_subgroup": "%n = gpu.subgroup_broadcast %m, first_active_lane : index",
    "carried_by_for": """%r:2 = scf.for %i = %c0 to %any step %c1 iter_args(%p = %m, %q = %c0) -> (index, index) {
          scf.yield %p, %i : index, index
        }
        %n = arith.addi %r#0, %c0 : index""",
    "counted_by_for": """%less = arith.subi %m, %c4 : index
        %n = scf.for %i = %c0 to %c4 step %c1 iter_args(%p = %less) -> index {
          %q = arith.addi %p, %c1 : index
          scf.yield %q : index
        }""",
    "counted_by_affine_for": """%less = arith.subi %m, %c4 : index
        %n = affine.for %i = 0 to 7 step 2 iter_args(%p = %less) -> index {
          %q = arith.addi %p, %c1 : index
          affine.yield %q : index
        }""",
    "for_counter": "scf.for %n = %m to %any step %c256 {\n$USE\n}",
    "affine_for_counter": "affine.for %n = %m to %any step 256 {\n$USE\n}",
    "forall_counter": "scf.forall (%i, %n) = (0, %m) to (%other, %any) step (1, 256) {\n$USE\n}",
    "rest_of_for": "scf.for %i = %c0 to %any step %c4 {\n"
    + _at_least_one("%v = arith.subi %any, %i : index")
    + "\n$USE\n}",
    "rest_of_affine_for": "affine.for %i = max affine_map<()[s] -> (s, 0)>()[%other] to min affine_map<()[s] -> (s, 99)>()[%any] {\n"
    + _at_least_one("%v = arith.subi %any, %i : index")
    + "\n$USE\n}",
    "rest_of_forall": "scf.forall (%i) in (%any) {\n"
    + _at_least_one("%v = arith.subi %any, %i : index")
    + "\n$USE\n}",
    "loop_index": f"""%r = linalg.generic {{indexing_maps = [{_SAME}], iterator_types = ["parallel", "parallel"]}} outs(%unknown : $T) {{
        ^bb0(%p: f16):
          {_at_most(511, "%v = linalg.index 1 : index")}
          $USE
          linalg.yield %p : f16
        }} -> $T""",
    "above_min": _at_least_zero(
        "%s = affine.min affine_map<()[p, q] -> (p, q)>()[%any, %other]",
        "%gap = arith.subi %other, %s : index",
    ),
    "below_max": _at_least_zero(
        "%s = arith.maxsi %any, %other : index", "%gap = arith.subi %s, %any : index"
    ),
    "rounded_up": _at_least_zero(
        "%gap = affine.apply affine_map<()[s] -> ((s ceildiv 8) * 8 - s)>()[%any]"
    ),
    "selected": _at_least_zero(
        "%more = arith.addi %any, %c4 : index",
        "%s = arith.select %flag, %any, %more : index",
        "%gap = arith.subi %s, %any : index",
    ),
    "remui": _at_most(3, "%v = arith.remui %any, %c4 : index"),
    "remsi": _at_most(3, "%v = arith.remsi %any, %c4 : index"),
    "remainder_by_dynamic": _at_least_one(
        "%s = arith.remui %any, %positive : index", "%v = arith.subi %positive, %s : index"
    ),
    "any_dim": _at_least_zero("%gap = tensor.dim %unknown, %any : $T"),
    "rank": _at_most(2, "%v = tensor.rank %x : $T"),
    "vscale": _at_least_one("%v = vector.vscale"),
    "workgroup_id": _at_most(7, "%v = hal.interface.workgroup.id[0] upper_bound 8 : index"),
    "workgroup_count": _at_most(8, "%v = hal.interface.workgroup.count[0] upper_bound 8 : index"),
    "workgroup_size": _at_least_one("%v = hal.interface.workgroup.size[0] : index"),
    "thread_id": _at_most(63, "%v = gpu.thread_id x upper_bound 64"),
    "any_thread_id": _at_most(2**32 - 2, "%v = gpu.thread_id x"),
    "block_dim": _at_most(64, "%v = gpu.block_dim y upper_bound 64"),
    "lane_id": _at_most(127, "%v = gpu.lane_id"),
    "launch": "gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %v, %tz) in (%sx = %c1, %sy = %c4, %sz = %c1) {\n"
    + _at_most(3)
    + "\n$USE\ngpu.terminator\n}",
}
ROUTES = SHAPES | INDICES

# Look-alikes of the routes above, at whose end the size is not known.
DEAD_ENDS = {
    # With no umax, %m can be -256. These ops would then give a small size.
    "signed_maximum": "%n = arith.maxsi %c256, %m : index",
    "signed_maximum_of_a_sum": "%s = arith.addi %m, %m : index\n%n = arith.maxsi %s, %c0 : index",
    "signed_affine_maximum": "%n = affine.max affine_map<()[s] -> (s, 0)>()[%m]",
    "signed_comparison": """%b = arith.cmpi sgt, %m, %c0 : index
        %k = arith.constant 1024 : index
        %n = arith.select %b, %k, %c1 : index""",
    "argument": "%a = tensor.cast %unknown : $T to $T",
    "before_the_assumption": "%a = tensor.empty(%raw) : $T",
    "source_of_insert": "%a = tensor.insert_slice %x into %unknown[0, 0] [%m, 512] [1, 1] : $T into $T",
    "offset_of_slice": "%a = tensor.extract_slice %x[%m, 0] [%any, 512] [%m, 1] : $T to $T",
    "one_branch": "%a = arith.select %flag, %x, %unknown : $T",
    "loop_that_changes_shape": """%a = scf.for %i = %c0 to %any step %c1 iter_args(%y = %x) -> $T {
          scf.yield %unknown : $T
        }""",
    "loop_that_swaps": """%a, %b = scf.for %i = %c0 to %any step %c1 iter_args(%y = %x, %z = %unknown) -> ($T, $T) {
          scf.yield %z, %y : $T, $T
        }""",
    "loop_that_shrinks": """%r = scf.for %i = %c0 to %any step %c1 iter_args(%n = %m) -> index {
          $USE
          %less = arith.subi %n, %c256 : index
          scf.yield %less : index
        }""",
    "loop_that_may_not_run": """%a = scf.for %i = %c0 to %any step %c1 iter_args(%y = %unknown) -> $T {
          scf.yield %x : $T
        }""",
    "counter_with_small_steps": "scf.forall (%n) = (%m) to (%any) step (128) {\n$USE\n}",
    "narrow_integer": "%s = arith.index_cast %m : index to i16\n%n = arith.index_cast %s : i16 to index",
    "plus_anything": "%s = arith.muli %any, %c256 : index\n%n = arith.addi %m, %s : index",
    "negative_remainder": _at_least_zero("%gap = arith.remsi %any, %c4 : index"),
    "other_operand_of_min": _at_least_zero(
        "%s = arith.minsi %any, %other : index", "%gap = arith.subi %s, %other : index"
    ),
    "last_workgroup": _at_most(6, "%v = hal.interface.workgroup.id[0] upper_bound 8 : index"),
    "all_workgroups": _at_most(7, "%v = hal.interface.workgroup.count[0] upper_bound 8 : index"),
}


def function(name, route, assumption):
    """A function whose matmul is fit for a kernel if `%a` has 1024, 1280, ... rows."""
    use = "" if "%a" in route.replace("%any", "") else "%a = tensor.empty(%n) : $T\n"
    use += """%zero = arith.constant 0.0 : f32
        %empty = tensor.empty(%any) : tensor<?x1024xf32>
        %acc = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x1024xf32>) -> tensor<?x1024xf32>
        %mm = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>, affine_map<(m, n, k) -> (m, n)>]
          ins(%a, %weights : $T, tensor<1024x512xf16>) outs(%acc : tensor<?x1024xf32>) -> tensor<?x1024xf32>
        %kept = util.optimization_barrier %mm : tensor<?x1024xf32>"""
    text = f"""func.func @{name}(%raw: index, %any: index, %other: index, %wide: i64, %flag: i1, %half: f16, %unknown: $T, %weights: tensor<1024x512xf16>, %view: !hal.buffer_view) {{
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c4 = arith.constant 4 : index
        %c256 = arith.constant 256 : index
        %positive = util.assume.int %other<umin = 1> : index
        %m = util.assume.int %raw{assumption} : index
        %x = tensor.empty(%m) : $T
        {route.replace("$USE", use) if "$USE" in route else route + chr(10) + use}
        return
    }}
    """
    return text.replace("$T", "tensor<?x512xf16>").replace("$B", "memref<?x512xf16>")
