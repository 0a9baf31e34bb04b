//! `eval`, `check` and what all subcommands share: input, exit status and diagnostics.

use std::io::Write;
use std::process::{Command, Stdio};

/// The exit status, standard output and standard error.
fn run(arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilescope"));
    let pipes =
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = pipes.spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn every_way_in_gives_the_same_value() {
    let source = "a = coalesce((2,4):(1,2))";
    let file = format!("{}/script.py", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&file, source).unwrap();
    let link = "https://example.org/#src=a%20%3D%20coalesce((2,4):(1,2))";
    let utf16: Vec<u8> =
        format!("\u{feff}{source}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (arguments, input) in [
        (&["eval", "-e", source][..], &b""[..]),
        (&["eval", &file], b""),
        (&["eval", "-"], source.as_bytes()),
        (&["eval"], &utf16),
        (&["eval", link], b""),
        (&["eval", "-"], link.as_bytes()),
    ] {
        assert_eq!(
            run(arguments, input),
            (0, "a = !fly.layout<8:1>\n".into(), String::new()),
            "{arguments:?}"
        );
    }
}

#[test]
fn an_error_names_its_place_and_the_rest_goes_on() {
    let (status, out, err) = run(&["eval", "-"], b"a = 4:1\nb = coalesec(a)\nsize(a)");
    assert_eq!((status, &*out), (1, "a = !fly.layout<4:1>\n!fly.int_tuple<4>\n"));
    assert!(
        err.contains("<stdin>:2:5")
            && err.contains("^^^^^^^^")
            && err.contains("did you mean `coalesce`?"),
        "{err}"
    );
}

#[test]
fn json_has_an_object_for_each_statement() {
    let (status, out, _) = run(&["eval", "--json", "-e", "a = 2:3\n\nb = c"], b"");
    let rows: Vec<serde_json::Value> =
        out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!((status, rows.len()), (1, 2));
    assert_eq!(rows[0]["data"]["offsets"], serde_json::json!([0, 3]));
    assert_eq!((&rows[1]["line"], &rows[1]["error"]), (&3.into(), &"unknown name `c`".into()));
}

#[test]
fn check_reports_only_what_is_wrong() {
    let dump = "%0 = fly.static : !fly.layout<4:1>\n%1 = fly.size(%0) : (!fly.layout<4:1>) -> !fly.int_tuple<4>\n";
    assert_eq!(
        run(&["check", "-"], dump.as_bytes()),
        (0, "<stdin>: 2 checked, 0 errors\n".into(), String::new())
    );
    let (status, _, err) = run(&["check", "-"], dump.replace("tuple<4>", "tuple<5>").as_bytes());
    assert!(status == 1 && err.contains("<stdin>:2:"), "{err}");
}

#[test]
fn misuse_has_status_2() {
    for arguments in [
        &["eval", "no-such-file"][..],
        &["eval", "-e", "1", "--target", "sm91"],
        &["eval", "-e", "1", "file"],
        &["evil"],
    ] {
        let (status, out, err) = run(arguments, b"");
        assert!(
            status == 2 && out.is_empty() && err.starts_with("error: "),
            "{arguments:?}: {err}"
        );
    }
    assert_eq!(run(&["eval", "-e", "#v1=damaged"], b"").0, 1);
}

#[test]
fn the_source_cannot_steer_the_terminal() {
    let (_, out, err) = run(&["eval", "-"], "\"\x1b[2J\" + \u{9b}1 # \x1b]0;title\x07".as_bytes());
    assert!(
        err.contains("title") && !format!("{out}{err}").contains(['\x1b', '\x07', '\u{9b}']),
        "{err:?}"
    );
}

#[test]
fn completions_name_the_options() {
    let (status, out, _) = run(&["completions", "bash"], b"");
    assert!(status == 0 && out.contains("--target") && out.contains("check"));
}

#[test]
fn a_dataflow_module_runs_on_its_inputs_and_prints_canonically() {
    let module = include_str!("../../examples/60-tiles-and-pipelines/30-deadlock.mlir");
    let (status, out, err) = run(&["eval", "-"], module.as_bytes());
    assert_eq!((status, &*out), (1, "ys = []\n"));
    assert!(err.contains("deadlock") && err.contains("%bypass = 2"), "{err}");

    let roomy = module.replace("channel(1)", "channel(2)");
    let (status, out, _) = run(&["eval", "-", "--input", "xs=[1, 1, 5]"], roomy.as_bytes());
    assert_eq!((status, &*out), (0, "ys = [6, 6, 2]\n"));
    let (status, _, err) = run(&["eval", "-", "--input", "zs=[1]"], roomy.as_bytes());
    assert!(status == 2 && err.contains("no input port `zs`"), "{err}");

    let padded = format!("dfg.process @idle\n{module}");
    let (status, out, _) = run(&["check", "--canonical", "-"], padded.as_bytes());
    assert!(status == 0 && out.starts_with("dfg.process @triples"), "{out}");
}
