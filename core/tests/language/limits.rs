//! Past a limit comes a refusal, and no input panics.

use std::collections::BTreeMap;
use std::panic::catch_unwind;

use fastrand::Rng;
use tilescope_core::diagnostic::budget::KEYSTROKE;
use tilescope_core::ops;
use tilescope_core::program::{MAX_SCRIPT_BYTES, Session};

use crate::all;
use crate::keystroke::exercise;

#[test]
fn deep_nesting_is_refused() {
    let count = 20_000;
    for source in [
        format!("{}1{}", "(".repeat(count), ")".repeat(count)),
        format!("{}1", "[".repeat(count)),
        format!("{}1", "-".repeat(count)),
        format!("{}_1{}", "Shape<".repeat(count), ">".repeat(count)),
        format!("1{}", " + 1".repeat(count)),
        format!("1{}", " ** 1".repeat(count)),
        format!("a{}", ".b".repeat(count)),
        format!("4:1{}", " o 4:1".repeat(count)),
        format!("1{}", " if 1 else 1".repeat(count)),
        format!("!fly.int_tuple<{}1{}>", "(".repeat(count), ")".repeat(count)),
        format!("{}{}", "!fly.mma_atom<".repeat(count), ">".repeat(count)),
    ] {
        let shown = all(&source);
        assert!(
            shown.len() == 1 && shown[0].contains("nests more than 100 deep"),
            "{}: {:?}",
            &source[..30],
            &shown[0]
        );
    }
    assert_eq!(all(&format!("{}1{}", "(".repeat(90), ")".repeat(90))), ["1"]);
}

#[test]
fn values_cannot_grow_without_bound() {
    let grown = |step: &str| {
        all(&format!("a = 2\n{}", format!("a = {step}\n").repeat(100)))
            .into_iter()
            .find(|row| row.starts_with("error"))
            .unwrap()
    };
    assert!(grown("(a, a)").contains("limit of 4096"));
    assert!(grown("[a, a]").contains("limit of 4096"));
    assert!(grown("(a,)").contains("limit of 32"));
    assert!(grown("a * a").contains("64 bits"));
    let nested =
        "size([size([size([1 for c in range(4000)]) for b in range(4000)]) for a in range(4000)])";
    assert!(Session::default().evaluate(nested, None, KEYSTROKE).is_pending());
    assert_eq!(
        all(&" ".repeat(MAX_SCRIPT_BYTES + 1)),
        ["error: this script is longer than the limit of 4 MB"]
    );
}

/// Exercises each source, and reports the shortest for each kind of panic. `ROUNDS` multiplies the effort.
fn survive(seed: u64, mut make: impl FnMut(&mut Rng) -> Vec<String>) {
    let (mut random, mut faults) = (Rng::with_seed(seed), BTreeMap::<String, String>::new());
    for _ in 0..std::env::var("ROUNDS").map_or(1, |rounds| rounds.parse().unwrap()) {
        for source in make(&mut random) {
            let cursor = random.usize(..=source.len());
            if let Err(panic) = catch_unwind(|| exercise(&source, cursor)) {
                let message = panic
                    .downcast_ref::<String>()
                    .map(String::as_str)
                    .or(panic.downcast_ref::<&str>().copied());
                eprintln!("  in {source:?} at {cursor}");
                let known = faults
                    .entry(message.unwrap_or_default().into())
                    .or_insert_with(|| source.clone());
                if source.len() < known.len() {
                    *known = source;
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

const NUMBERS: &[&str] = &[
    "0",
    "1",
    "-1",
    "3",
    "7",
    "63",
    "64",
    "255",
    "65536",
    "2147483648",
    "4294967296",
    "4611686018427387904",
    "9223372036854775807",
    "-9223372036854775807",
    "?",
    "?{div=4}",
    "None",
    "2E1",
    "(2,2)",
    "()",
];

#[test]
fn no_op_panics_on_other_numbers() {
    survive(1, |random| {
        let mut mutate = |source: &str| {
            let starts = source.char_indices().filter(|&(at, digit)| {
                digit.is_ascii_digit()
                    && !source[..at]
                        .ends_with(|before: char| before.is_alphanumeric() || before == '_')
            });
            let (mut starts, mut source): (Vec<_>, _) =
                (starts.map(|(at, _)| at).collect(), source.to_owned());
            let count = starts.len();
            starts.retain(|_| random.usize(..count) < 2);
            for at in starts.into_iter().rev() {
                let length = source[at..].bytes().take_while(u8::is_ascii_digit).count();
                source.replace_range(at..at + length, random.choice(NUMBERS).unwrap());
            }
            source
        };
        ops::all().flat_map(|op| [op.example.0; 12]).map(&mut mutate).collect()
    });
}

#[test]
fn no_op_panics_on_other_kinds_of_operand() {
    let kinds = [
        "(4,8):(8,1)",
        "():()",
        "(4,(?,2)):(0,(?,-3))",
        "(4,8):(1E0,1E1E0)",
        "(4294967296,4294967296):(1,4294967296)",
        "4:4611686018427387904",
        "S<3,3,3>",
        "S<2,0,-3> o 5 o (8,8):(8,1)",
        "4:1 o (1,2) o (2,2):(1E0,1E1)",
        "[4|*|2:2]",
        "[]",
        "[1,0]",
        "(None,1)",
        "Float16",
        "Boolean",
        "Float6E2M3FN",
        "\"ld\"",
        "True",
        "MmaOperand.B",
        "!fly.ptr<i4, shared, S<1,0,1>>",
        "smem(Float16, (16,16):(16,1))",
        "gmem(Float32, (?,8):(-8,1))",
        "make_identity_tensor((16,(2,8)))",
        "SM80_16x8x16_F32F16F16F32_TN",
        "make_tiled_mma(rocdl.MFMA(16,16,16,Float16))",
        "make_copy_atom(UniversalCopy32b(), Float16)",
        "make_tiled_copy_tv(make_copy_atom(UniversalCopy32b(), Float16), (4,8):(8,1), (1,2):(2,1))",
        "space([8,8])",
    ];
    survive(2, |random| {
        let mut call = |op: &ops::Op| {
            let count = random
                .usize(op.params().filter(|param| !param.optional).count()..=op.params().count());
            let operands: Vec<_> = (0..count)
                .map(|_| {
                    *if random.u8(..4) == 0 {
                        random.choice(NUMBERS)
                    } else {
                        random.choice(&kinds)
                    }
                    .unwrap()
                })
                .collect();
            match (op.name, &operands[..]) {
                ("()" | "[]", [head, rest @ ..]) => {
                    format!("x = {head}\nx{}{}{}", &op.name[..1], rest.join(", "), &op.name[1..])
                }
                (name, [a, b]) if !name.starts_with(char::is_alphabetic) => {
                    format!("({a}) {name} ({b})")
                }
                (name, _) => format!(
                    "{}{name}({})",
                    random.choice(["", "cute."]).unwrap(),
                    operands.join(", ")
                ),
            }
        };
        ops::all().flat_map(|op| [op; 12]).map(&mut call).collect()
    });
}

#[test]
fn no_reader_panics_on_damaged_text() {
    let samples = [
        include_str!("cpp.rs"),
        include_str!("python.rs"),
        include_str!("printouts.rs"),
        include_str!("pasted.rs"),
    ];
    let samples: Vec<_> = samples
        .iter()
        .flat_map(|file| file.split('"').skip(1).step_by(2))
        .map(|text| text.replace("\\n", "\n"))
        .collect();
    let marks: Vec<_> =
        "( ) [ ] < > { } , : :: ; = . ? * // /* # \" ' \\ @ ! \n \r o _ auto é − “ \u{feff} % 0"
            .split(' ')
            .collect();
    survive(3, |random| {
        let damaged = |_| {
            let mut text = random.choice(&samples).unwrap().clone();
            for _ in 0..random.u8(1..4) {
                let start = text.floor_char_boundary(random.usize(..=text.len()));
                let end = text
                    .floor_char_boundary(start + random.choice([0, 0, 1, 3, 10, 1000]).unwrap());
                let other = random.choice(&samples).unwrap();
                let put = [
                    *random.choice(&marks).unwrap(),
                    "",
                    &other[other.floor_char_boundary(random.usize(..=other.len()))..],
                ];
                text.replace_range(start..end, random.choice(put).unwrap());
            }
            text
        };
        (0..4000).map(damaged).collect()
    });
}
