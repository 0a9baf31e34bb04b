use crate::{all, check, last_row, rows};

#[test]
fn types_and_values() {
    check(&[
        ("Layout<Shape<_4,Shape<_2,_3>>>{}", "(4,(2,3)):(1,(4,8))"),
        (
            "cute::Layout<cute::Shape <cute::_4, Int<1 << 3>>, Stride<Int<(9 > 8) + 8>, _m1>>{}",
            "(4,8):(9,-1)",
        ),
        ("Layout<Shape<_4,_8>, LayoutRight>{}", "(4,8):(8,1)"),
        (
            "cute::Layout<cute::tuple<int, cute::C<4>>, cute::tuple<cute::C<1>, int64_t>>",
            "(?,4):(1,?{i64})",
        ),
        ("Layout<Shape<int,int>>(make_shape(3, 4));", "(3,4):(1,3)"),
        ("Shape<int,_4>{3, _4{}}", "(3,4)"),
        ("Tile<_32, X, Layout<_4,_2>>{}", "[32|*|4:2]"),
        ("Swizzle<3,0,3>{}(9)", "8"),
        ("make_layout(Shape<_4,_8>{}, make_stride(E<1>{}, _2{} * E<0>{}));", "(4,8):(1E1,2E0)"),
        ("std::conditional_t<std::is_same_v<half_t, float>, Undefined, _4>{}", "4"),
        ("sizeof_bits<half_t>::value + sizeof_bits_v<float> + sizeof(double);", "56"),
        ("decltype(size(Shape<_4,_8>{}))::value", "32"),
        ("static_cast<int>(1'024u) + int(2);", "1026"),
    ]);
}

#[test]
fn arithmetic_follows_c() {
    check(&[
        ("int n = -7 / 2;", "-3"),
        ("int n = -7 % 2;", "-1"),
        ("int n = 6 & 3 == 2;", "0"),
        ("constexpr int n = 64 % 64 == 0 ? 64 : 32 > 1 ? 1 : 2;", "64"),
        ("constexpr int n = false && x || !0\n    ? 3\n    : 4;", "3"),
        ("int m = 4, n = 8;\nbool less = m<n;", "True"),
    ]);
}

#[test]
fn declarations() {
    check(&[
        ("#define BLOCK_M (2 * 64)\nBLOCK_M + 1", "129"),
        ("int m = 4, n = m * 2;\nn", "8"),
        ("[[maybe_unused]] static constexpr unsigned n{4};", "4"),
        ("typedef Shape<_2,_3> Tiler;\nTiler tiler;", "(2,3)"),
        ("auto const& [m, n] = Shape<_2,_3>{};\nn", "3"),
        ("auto a =\n    make_layout(_8{})\n    .compose(_4{});", "4:1"),
        ("struct Traits {\n  using L = Layout<_8>;\n};\ntypename Traits::L layout;", "8:1"),
        (
            "__shared__ float buffer[64];\nmake_tensor(make_smem_ptr(buffer + 2), _4{});",
            "!fly.memref<f32, shared, 4:1, align<8>>",
        ),
        (
            "make_gmem_ptr(reinterpret_cast<float const*>(params.q));",
            "!fly.ptr<f32, global, align<256>>",
        ),
        ("std::cout << \"size \" << size(_8{}) << std::endl;", "8"),
    ]);
}

#[test]
fn template_arguments_become_operands() {
    let of = |call: &str| format!("auto a = Layout<Shape<_2,Shape<_3,_4>,_5>>{{}};\n{call};");
    check(&[
        (&of("size<1,0>(a)"), "3"),
        (&of("get<1>(a)"), "(3,4):(2,6)"),
        (&of("stride<2>(a)"), "24"),
        (&of("select<2,0>(a)"), "(5,2):(24,1)"),
        (&of("take<0,1>(a)"), "(2):(1)"),
        (&of("group<1,3>(a)"), "(2,((3,4),5)):(1,((2,6),24))"),
        (&of("append<4>(a)"), "(2,(3,4),5,1):(1,(2,6),24,0)"),
        ("recast_layout<half_t, float>(Layout<_8>{});", "4:1"),
        ("upcast<4>(Layout<_8>{});", "2:1"),
        ("make_tensor<float>(Shape<_4,_2>{});", "!fly.memref<f32, register, (4,2):(1,4)>"),
    ]);
}

#[test]
fn an_undeclared_pointer_is_a_16_bit_buffer() {
    let row = last_row("make_tensor(make_gmem_ptr(A), _8{});");
    assert_eq!(crate::shown(&row), "!fly.memref<f16, global, 8:1, align<256>>");
    assert!(row.notes[0].contains("`A` is not declared"));
}

#[test]
fn a_kernel_gives_a_row_for_each_statement() {
    let source = r#"#include <cute/tensor.hpp>
using namespace cute;
template <class TA, int N = 4>
__global__ static
__launch_bounds__(128)
void
gemm(TA const* A,
     int m)
{
  using Mma = TiledMMA<
      MMA_Atom<SM80_16x8x16_F32F16F16F32_TN>,
      Layout<Shape<_4,_1,_1>>,  // 4x1x1 warps
      Tile<_64, _16, _16>>;
  /* the tile
     of A */
  Tensor sA = make_tensor(make_smem_ptr(smem), Shape<_128,_32>{});
  Mma mma;
  ThrMMA mine = mma.get_slice(threadIdx.x);
  CUTE_UNROLL
  for (int k = 0; k < 2; ++k) {
    __syncthreads();
  }
  if (thread0()) { print("A: "); print(shape(mma.get_slice(0).partition_A(sA))); print("\n"); }
}
"#;
    let lines: Vec<_> = rows(source).iter().map(|row| (row.line, row.value().is_some())).collect();
    let expected = [
        (3, true),
        (10, true),
        (16, true),
        (17, true),
        (18, false),
        (20, false),
        (21, false),
        (23, false),
        (23, true),
    ];
    assert_eq!(lines, expected);
    assert_eq!(all(source)[8], "((2,2,2),2,2)");
}
