use tilescope_core::diagnostic::budget::{FULL, KEYSTROKE};
use tilescope_core::hardware::Target;
use tilescope_core::program::{Evaluation, Session, evaluate};

use crate::{last_row, shown};

const SLOW: &str = "read = make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float32), (32,8):(1,32), (1,1):(1,1))
tile = smem(Float32, (256,64):(64,1))
best = find_swizzle(tile, load=read)
size(best)
size(tile)";

fn json(evaluation: &Evaluation) -> Vec<String> {
    evaluation.rows.iter().map(|row| row.json()).collect()
}

#[test]
fn work_past_the_budget_waits_for_the_worker() {
    let mut session = Session::default();
    let quick = session.evaluate(SLOW, None, 2000);
    let shown: Vec<_> = quick.rows[2..].iter().map(shown).collect();
    assert_eq!(shown, ["pending", "pending", "16384"]);

    let sent = serde_json::to_string(&evaluate(SLOW, None)).unwrap();
    session.absorb(&serde_json::from_str(&sent).unwrap());
    let edited = format!("# moved down\nn = 1\n{SLOW}");
    assert_eq!(json(&session.evaluate(&edited, None, 2000)), json(&evaluate(&edited, None)));
    assert!(session.evaluate(&SLOW.replace("(256,64)", "(128,64)"), None, 2000).is_pending());
    assert!(session.evaluate(SLOW, Some(Target::Gfx942), 2000).is_pending());
}

#[test]
fn a_session_gives_what_a_fresh_evaluation_does() {
    let lines = [
        "a = (4,8):(1,4)",
        "a = (?,8):(8,1)",
        "a = 8",
        "b = a // size",
        "b = coalesce(a)",
        "size = 2",
        "b = coalesec(a)",
        "c = composition(a, b)",
        "auto c = a;",
        "self.a = b",
        "self.a",
        "a, b = b, a",
        "coalesecs = 1",
        "a = (",
        "",
        "import cutlass.cute as fx",
        "fx.slice(a, (1, None))",
        "t = smem(Float16, S<3,4,3> o 0 o a)",
        "(?,?)",
        "7 / 2",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let (mut session, mut script) = (Session::default(), [""; 8]);
    for _ in 0..500 {
        script[random.usize(..8)] = random.choice(lines).unwrap();
        let source = script.join("\n");
        assert_eq!(
            json(&session.evaluate(&source, None, FULL)),
            json(&evaluate(&source, None)),
            "{source}"
        );
    }
}

#[test]
fn an_edit_to_a_long_script_costs_only_its_own_statement() {
    let script: String = (0..1000)
        .map(|n| format!("a{n} = zipped_divide((64,{}):(1,64), (8,4))\n", 4 * n + 4))
        .collect();
    let mut session = Session::default();
    assert!(!session.evaluate(&script, None, KEYSTROKE).is_pending());
    let edited = session.evaluate(&script.replace("(64,2000)", "(32,2000)"), None, 500);
    assert_eq!(shown(&edited.rows[499]), "((8,4),(4,500)):((1,64),(8,256))");
    assert!(!edited.is_pending());
}

#[test]
fn the_first_vendor_atom_picks_the_target() {
    for (source, target) in [
        ("4:1  # rocdl.MFMA", Target::Sm90),
        (
            "from cutlass.cute.nvgpu import tcgen05\nSM80_16x8x16_F32F16F16F32_TN\nrocdl.MFMA(16, 16, 16, Float16)",
            Target::Sm80,
        ),
        ("fx.rocdl.MFMA(16, 16, 16, Float16)", Target::Gfx942),
        ("rocdl.WMMA(16, 16, 16, Float16)", Target::Gfx1201),
        ("!fly.copy_atom<!fly_rocdl.cdna4.lds_read_trans<trans = 16b, 64>, 16>", Target::Gfx950),
    ] {
        assert_eq!(evaluate(source, None).target, target, "{source}");
        assert_eq!(evaluate(source, Some(Target::Sm70)).target, Target::Sm70);
    }
}

#[test]
fn a_row_knows_the_op_behind_it() {
    let origin = last_row("a = logical_divide(8:1, divisor=2:1)\nprint(a)").origin.unwrap();
    let operands: Vec<_> = origin.operands.iter().map(ToString::to_string).collect();
    assert_eq!(
        (&*origin.op, operands.join(" ")),
        ("logical_divide", "!fly.layout<8:1> !fly.layout<2:1>".into())
    );
    assert!(last_row("(size(4), 2)").origin.is_none());
}

#[test]
fn json_follows_the_contract() {
    assert_eq!(
        last_row("\nt = gmem(Float32, (2,2):(2,1))[1, None]").json(),
        r#"{"line": 2, "name": "t", "value": "!fly.memref<f32, global, 2:1, align<8>>", "data": {"base":"2","layout":"2:1","offsets":[2,3]}, "notes": []}"#
    );
    assert!(last_row("a, b = make_layout_tv(4:1, 1:1)").json().contains(r#""offsets":[0,1,2,3]"#));
    assert!(!last_row("(2,2):(1E0,1E1)").json().contains("offsets"));
    assert!(!last_row("?:1").json().contains("data"));
}
