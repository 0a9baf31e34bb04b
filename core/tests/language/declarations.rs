use crate::{all, check, refused};

#[test]
fn a_member_belongs_to_its_struct() {
    let structs = "int k = 1;\nstruct A {\n  static constexpr int k = 2;\n  struct In { int k = 5; };\n  int j = k;\n};\n\
struct B : A\n{\n  static constexpr int k = 3;\n};\n";
    check(&[(&format!("{structs}make_shape(A::k, B::k, k, A::j, B::j, In::k);"), "(2,3,1,2,2,5)")]);
}

#[test]
fn template_defaults_are_bound() {
    let source = "template <class U, typename T = half_t, int N = 64, bool B = false,\n\
  class L = Layout<Int<N>>, class Base = Other<N>>\nstruct S {\n  int n = B ? 1 : N * sizeof(T);\n};";
    assert_eq!(all(source), ["f16", "64", "False", "64:1", "128"]);
}

#[test]
fn pointers_have_their_declared_type() {
    let global = "!fly.ptr<f32, global, align<256>>";
    check(&[
        ("float* A;", global),
        ("float *A, *B;\nB;", global),
        ("float const* B = nullptr;", global),
        ("using T = float;\nT* A;", global),
        ("float* A = params.a;", global),
        ("(float*)q;", global),
        ("gmem(Float32, 4:1).data().get();", global),
        ("(const float *)params.q + 1;", "!fly.ptr<f32, global>"),
        ("void f(TA const* A, int m, float const* __restrict__ C) {\nC;\n}", global),
        ("template <class T = float>\nvoid f(const T *A) {\nmake_gmem_ptr(A);\n}", global),
        ("int m = 2, n = 3;\nm * n;", "6"),
    ]);
}

#[test]
fn owning_tensors_keep_their_order() {
    let rows = "!fly.memref<f32, register, (4,8):(8,1)>";
    check(&[
        ("make_tensor<float>(Shape<_4,_8>{}, LayoutRight{});", rows),
        ("make_tensor<float>(Shape<_4,_8>{}, Stride<_8,_1>{});", rows),
        ("make_tensor_like<float>(gmem(Float16, (4,8):(64,1)));", rows),
        ("make_tensor_like(gmem(Float32, (4,8):(8,1)));", rows),
    ]);
}

#[test]
fn types_and_traits() {
    check(&[
        (
            "typename MMA_Traits<SM80_16x8x8_F32F16F16F32_TN>::ALayout{}",
            "((4,8),(2,2)):((32,1),(16,8))",
        ),
        ("int n = 010 + 0;", "8"),
        ("is_static<Shape<_4,int>>::value;", "False"),
        ("compatible((4,(2,3)), (4,6))", "False"),
        ("zip((1,2), (3,4))", "((1,3),(2,4))"),
        ("fx.LayoutType.get((4,8), (8,1))", "(4,8):(8,1)"),
        (
            "cutlass::gemm::collective::detail::ss_smem_selector<GMMA::Major::K, half_t, _128, _32>();",
            "S<2,3,3> o 0 o (8,32):(32,1)",
        ),
        ("ss_smem_selector<GMMA::Major::MN, half_t, _128, _32>();", "S<3,3,3> o 0 o (64,8):(1,64)"),
    ]);
    refused(&[("int n = 08;", "not an integer"), ("cute.assume(12, divby=8)", "not a multiple")]);
}
