use crate::{all, check, last_row, rows};

#[test]
fn literals() {
    check(&[
        ("(4,(2,3)):(1,(-4,8))", "(4,(2,3)):(1,(-4,8))"),
        ("(4):(1)", "(4):(1)"),
        ("((4,8)):((1,4))", "((4,8)):((1,4))"),
        ("(4)", "4"),
        ("(4,)", "(4)"),
        ("m = 4\n(2*m):1", "8:1"),
        ("m = 4\n(2*m):(1)", "(8):(1)"),
        ("m = 4\n(m, 2*m):(2*m + 1, 1)", "(4,8):(9,1)"),
        ("(?{i64 div=8}, None, *, ?)", "(?{i64 div=8},*,*,?)"),
        ("(4,?):(?{div=4}E1,-2E0E1)", "(4,?):(?{div=4}E1,-2E0E1)"),
        ("[4|(2,2):(1,4)|[*|2]]", "[4|(2,2):(1,4)|[*|2]]"),
        ("[4:2]", "[4:2]"),
        ("select((2,3,4), [2])", "4"),
        ("S<2,0,-3>", "S<2,0,-3>"),
        ("S<1,3,1> o 64 o [S<2,1,3> o 0 o 8:1]", "S<1,3,1> o 64 o [S<2,1,3> o 0 o 8:1]"),
        ("S<3,3,3> o (8,64):(64,1)", "S<3,3,3> o 0 o (8,64):(64,1)"),
        ("(4,8):(8,1) o 4:4", "4:1"),
        ("(4,8):(8,1)(2, 3)", "19"),
        ("(4,8):(8,1).shape", "(4,8)"),
        ("0x10 + 1_000 + 0b11", "1019"),
    ]);
}

#[test]
fn arithmetic_follows_python() {
    check(&[
        ("2 + 3 * 4 ** 2", "50"),
        ("-2 ** 2", "-4"),
        ("2 ** 3 ** 2", "512"),
        ("-7 // 2, -7 % 2", "(-4,1)"),
        ("1 << 2 + 1 | 3 & 6 ^ 8", "10"),
        ("6 & 3 == 2", "True"),
        ("8 / 2", "4"),
        ("~5", "-6"),
        ("4 if 1 < 2 and not 2 <= 1 else undefined", "4"),
        ("0 or 3", "3"),
        ("x = None\n1 if x is None else 2", "1"),
    ]);
}

#[test]
fn assignments() {
    check(&[
        ("a = b = 4\na + b", "8"),
        ("a, (b, c) = 1, (2, 3)\na, b = b, a\n(a, b, c)", "(2,1,3)"),
        ("a, = (5,)\na", "5"),
        ("t, _, _ = (7, 0, 0)\n(t, _)", "(7,*)"),
        ("n: int = 4\nn += 3\nn *= 2\nn //= 4\nn <<= 1", "6"),
        ("self.tile = (128, 64, 32)\n(*self.tile[:2], self.tile[-1])", "(128,64,32)"),
        ("a = 8; b = a // 2; b", "4"),
        ("n = 1 + \\\n  2", "3"),
        ("size = 8\ntile = 4:1\nsize(tile) + size", "12"),
        ("S = 3\nS<S,3,3>", "S<3,3,3>"),
        ("make_layout(*[(4, 8), (8, 1)])", "(4,8):(8,1)"),
        ("t = gmem(Float16, (4,8):(8,1))\nt[:, 1].layout", "4:8"),
    ]);
    assert_eq!(last_row("a, b = 1, 2").name.as_deref(), Some("a, b"));
}

#[test]
fn slashes_divide_only_integers() {
    check(&[
        ("n = 8\nn // 2", "4"),
        ("size((4,8)) // 2 // half of it", "16"),
        ("8 // two warps", "8"),
        ("8 // (!)", "8"),
        ("a = 4:1 // row-major", "4:1"),
        ("a = 4:1\nb = coalesce(a) // row-major", "4:1"),
        ("a = 4:1\nn = 8 // a", "8"),
        ("a = 4:1\ncomposition(a  // outer\n  , 2:2) // result", "2:2"),
        ("make_layout((4,8),  // shape\n  (8,1))", "(4,8):(8,1)"),
        ("// heading\n4", "4"),
        ("m = 8;\nn = m // 2;", "4"),
    ]);
    assert_eq!(all("8 // unknown"), ["error: unknown name `unknown`"]);
    assert_eq!(all("8 // (2 +"), ["error: this `(` is never closed"]);
    let in_cpp = last_row("auto m = 8 // 2\n;");
    assert_eq!(crate::shown(&in_cpp), "8");
    assert!(in_cpp.notes[0].contains("is a comment here"));
}

#[test]
fn the_prefix_or_the_spelling_picks_the_library() {
    let operands = "(8,2,8):(1,8,16), (8,2)";
    check(&[
        (&format!("composition({operands})"), "(8,2,8):(1,8,16)"),
        (&format!("cute.composition({operands})"), "(8,2):(1,8)"),
        (&format!("composition({operands});"), "(8,2):(1,8)"),
        (&format!("auto n = 1;\ncomposition({operands})"), "(8,2):(1,8)"),
        (&format!("auto n = 1;\nfx.composition({operands})"), "(8,2,8):(1,8,16)"),
        (&format!("import cutlass.cute as c\nc.composition({operands})"), "(8,2):(1,8)"),
        ("a = cute.make_layout((2,(4,3)), stride=(4,(1,8)))\na((0, None))", "((4,3)):((1,8))"),
        ("a = make_layout((2,(4,3)), (4,(1,8)))\na((0, None))", "(4,3):(1,8)"),
    ]);
}

#[test]
fn a_kernel_gives_a_row_for_each_statement() {
    let source = r#""""Copies a tile.

    x = 1"""
import cutlass
from cutlass.cute.nvgpu import (
    warp, cpasync)

class Copy:
    @cute.kernel
    def kernel(self, mA: cute.Tensor,
               stages: int = 3) -> None:
        self.dtype = cutlass.Float16  # what is copied
        bits = int(math.log2(64 * self.dtype.width // 128))
        atom = cute.make_composed_layout(
            cute.make_swizzle(bits, 3, 3), 0,
            cute.make_layout((8, 64), stride=(64, 1)),
        )
        smem = cutlass.utils.SmemAllocator()
        print(f"atom = {atom}")
        sA = smem.allocate_tensor(self.dtype, atom, 16)
        for k in range(4):
            pass
        return sA.layout(1)
"#;
    let lines: Vec<_> = rows(source).iter().map(|row| (row.line, row.value().is_some())).collect();
    assert_eq!(
        lines,
        [
            (12, true),
            (13, true),
            (14, true),
            (18, true),
            (19, true),
            (20, true),
            (21, false),
            (23, true)
        ]
    );
    assert_eq!(all(source)[7], "72");
}

#[test]
fn each_dynamic_int_is_its_own_input() {
    let names = |source: &str| {
        let row = last_row(source);
        let tensor: tilescope_core::algebra::Tensor =
            tilescope_core::ops::FromValue::from_value(row.value().unwrap()).unwrap().unwrap();
        tensor.symbols().iter().map(|(symbol, _)| symbol.name.to_string()).collect::<Vec<_>>()
    };
    assert_eq!(names("a = (?,?):(1,?)"), ["a.1", "a.2", "a.3"]);
    assert_eq!(names("M = ?\n(M,4):(1,M)"), ["M"]);
    assert_eq!(names("a = ?:1\nb = a\na = !fly.layout<?:1>\nappend(a, b)"), ["a#2.1", "a.1"]);
}
