use tilescope_core::dataflow::{Graph, Run, Timeline};
use tilescope_core::ops::Value;
use tilescope_core::program::canonical;

use crate::{errors, has_one_error, rows};

const DEADLOCK: &str = include_str!("../../../examples/60-tiles-and-pipelines/30-deadlock.mlir");
pub const LIMIT: u64 = 100_000;

pub fn root(source: &str) -> Graph {
    assert_eq!(errors(source), [""; 0], "{source}");
    let graph = |value: &Value| {
        if let Value::Graph(graph) = value { Some(Graph::clone(graph)) } else { None }
    };
    rows(source)
        .iter()
        .filter_map(|row| graph(row.value()?))
        .max_by_key(|graph| graph.is_root)
        .unwrap()
}

/// The outputs, or why the run did not finish.
fn run(source: &str) -> String {
    let graph = root(source);
    let mut run = Run::new(&graph, LIMIT).unwrap();
    match run.complete(LIMIT) {
        Ok(()) => run.outputs().map(|(name, tokens)| format!("{name} = {tokens}")).collect(),
        Err(error) => error.message.clone(),
    }
}

#[test]
fn a_deadlock_says_who_waits_and_the_least_capacity_finishes() {
    assert_eq!(
        run(DEADLOCK),
        "deadlock: @split waits to push to %bypass (full, 1 of 1); @triples waits to pull from %feed (empty); \
         @subtract waits to pull from %sums (empty). The smallest capacities that finish: %bypass = 2"
    );
    let mended = DEADLOCK.replace("%bypass:2 = dfg.channel(1)", "%bypass:2 = dfg.channel(2)");
    assert_eq!(run(&mended), "ys = [5, 4, 3, 11, 10, 9]");
}

#[test]
fn a_cycle_without_tokens_is_starved() {
    let source = "dfg.operator @o inputs(%x: i8) outputs(%y: i8) { dfg.output %x : i8 }
        dfg.region @main {
          %w, %r = dfg.channel(4) : i8
          dfg.instantiate offloaded @o inputs(%r) outputs(%w) : (!dfg.output<i8>) -> !dfg.input<i8>
        }";
    assert!(run(source).contains("No capacities finish"));
}

#[test]
fn an_endless_graph_stops_at_the_limit() {
    for body in ["", "dfg.push %one to %o : !dfg.input<i32>"] {
        let source = format!(
            "dfg.process @p outputs(%o: !dfg.input<i32>) {{\n%one = arith.constant 1 : i32\ndfg.loop {{\n{body}\n}}\n}}"
        );
        assert!(run(&source).contains("stopped at the limit of 100000 steps"));
    }
}

#[test]
fn the_code_after_a_loop_runs_once_its_input_closes() {
    let source = "// input i = [[1.5, 2], [3, 4]]
        dfg.process @p inputs(%i: !dfg.output<2xf32>) outputs(%o: !dfg.input<2xf32>) {
          %half = arith.constant dense<5.000000e-01> : tensor<2xf32>
          dfg.loop {
            %t = dfg.pull_as_tensor %i : !dfg.output<2xf32>
            %h = arith.mulf %t, %half : tensor<2xf32>
            dfg.push_tensor %h to %o : !dfg.input<2xf32>
          }
          dfg.push_tensor %half to %o : !dfg.input<2xf32>
        }";
    assert_eq!(run(source), "o = [[0.75, 1.0], [1.5, 2.0], [0.5, 0.5]]");
}

#[test]
fn arith_wraps_rounds_and_compares_as_its_types_do() {
    for (from, to, op, input, output) in [
        ("i8", "i8", "arith.muli %x, %x : i8", "[12, -128]", "[-112, 0]"),
        ("i8", "i32", "arith.extui %x : i8 to i32", "[-1, 255]", "[255, 255]"),
        ("i32", "f16", "arith.sitofp %x : i32 to f16", "[2049]", "[2048.0]"),
        ("f32", "i32", "arith.bitcast %x : f32 to i32", "[1]", "[1065353216]"),
        ("i32", "i1", "arith.cmpi ugt, %x, %two : i32", "[-1, 1]", "[1, 0]"),
        ("i32", "i1", "arith.cmpi sgt, %x, %two : i32", "[-1, 3]", "[0, 1]"),
        ("i32", "i32", "arith.floordivsi %x, %two : i32", "[-3]", "[-2]"),
        ("i32", "i32", "arith.divsi %x, %two : i32", "[-3]", "[-1]"),
    ] {
        let source = format!(
            "// input x = {input}\ndfg.operator @o inputs(%x: {from}) outputs(%y: {to}) {{\n\
             %two = arith.constant 2 : i32\n%r = {op}\ndfg.output %r : {to}\n}}"
        );
        assert_eq!(run(&source), format!("y = {output}"), "{op}");
    }
}

#[test]
fn the_verifier_refuses_each_fault() {
    for (right, wrong, cause) in [
        (
            "@triples inputs(%in: !dfg.output<i32>)",
            "@triples inputs(%in: !dfg.input<i32>)",
            "input port #0 must be !dfg.output<i32>",
        ),
        (
            "(%sum: !dfg.input<i32>) {",
            "(%sum: !dfg.input<i32>) attributes {multiplicity = array<i64: 3>} {",
            "1 entries for 2 ports",
        ),
        (
            "loop inputs(%in: !dfg.output<i32>)",
            "loop inputs(%in: !dfg.output<i32>, %in: !dfg.output<i32>)",
            "lists %in twice",
        ),
        ("%ab = arith", "dfg.loop {\n}\n%ab = arith", "directly in a process"),
        ("addi %a, %b", "addi %a, %xs", "uses %xs, which the process @triples does not define"),
        ("%a = dfg.pull %in :", "%a = dfg.pull %in[%in] :", "1 indices, but %in has rank 0"),
        ("%a = dfg.pull %in", "%a = dfg.pull_as_memref %in", "carries the scalar i32"),
        (
            "%a = dfg.pull %in : !dfg.output",
            "%a = dfg.pull %sum : !dfg.input",
            "a port that can be read",
        ),
        ("dfg.output %x, %x : i32, i32", "dfg.output %x : i32", "gives 1 values, but @split has 2"),
        ("dfg.output %r : i32", "dfg.output %r : f32", "gives f32 as result #0"),
        (
            "%r = arith",
            "scf.execute_region {\n%c:2 = dfg.channel() : i32\n}\n%r = arith",
            "cannot stand in an operator",
        ),
        ("%r = arith", "dfg.process @inner\n%r = arith", "directly in the module"),
        ("%feed:2 = dfg.channel(1)", "%feed:2 = dfg.channel(-1)", "negative size"),
        ("outputs(%sums#0)", "outputs(%feed#0)", "second writer of %feed#0"),
        ("instantiate @triples", "instantiate @main", "no process or operator"),
        ("instantiate @triples", "embed @main", "contain itself"),
        ("instantiate @triples", "instantiate offloaded=gpu @triples", "not gpu"),
        (
            "%sums:2 = dfg.channel(1) : i32",
            "%sums:2 = dfg.channel(1) : tensor<2xi32>",
            "a token is i1 to i64",
        ),
        ("xs = [1, 2,", "xs = [1.5, 2,", "1.5 is not a value of i32"),
    ] {
        assert!(DEADLOCK.contains(right), "{right}");
        has_one_error(&DEADLOCK.replace(right, wrong), cause);
    }
}

#[test]
fn loose_wiring_is_only_a_warning() {
    let source = "dfg.region @g inputs(%a: !dfg.output<i8>) outputs(%b: !dfg.input<i8>) {
        %w, %r = dfg.channel() : i8
        %c = arith.constant 1 : i8
    }";
    let row = rows(source).remove(0);
    let warnings: Vec<_> = row.warnings.iter().map(|warning| &warning.message).collect();
    let parts = [
        "'arith.constant' op",
        "input port #0",
        "output port #0",
        "unused write end",
        "unused read end",
    ];
    assert!(row.value().is_some() && warnings.len() == parts.len(), "{warnings:?}");
    assert!(
        warnings.iter().zip(parts).all(|(warning, part)| warning.contains(part)),
        "{warnings:?}"
    );
}

#[test]
fn canonical_form_drops_unused_nodes_and_puts_channels_first() {
    let (operator, channel) = (
        "dfg.operator @o inputs(%x: i8) outputs(%y: i8)\n",
        "  %w, %r = dfg.channel(1) : i8 loc(#l)\n",
    );
    let region = "dfg.region @g inputs(%a: !dfg.output<i8>) attributes {note = \"//\"} {\n";
    let rest = "  dfg.instantiate @o inputs(%a) outputs(%w) : (!dfg.output<i8>) -> !dfg.input<i8>\n  %c = arith.constant 1 : i8\n";
    let tidy = format!("{operator}{region}{channel}{rest}}}\n");
    assert_eq!(
        canonical(&format!("dfg.process @idle {{ // why\n}}\n{operator}{region}{rest}{channel}}}")),
        tidy
    );
    assert_eq!(canonical(&tidy), tidy);
    assert!(rows(&tidy).iter().all(|row| row.fixes.is_empty()));
}

#[test]
fn a_pipeline_has_the_kernels_stages_and_bytes() {
    let graph = root(
        "m = gmem(Float32, (64,64):(64,1))\ns = smem(Float32, (64,8):(1,64))\n\
        pipeline(gemm_kernel(m, m, m, tile=(64,64,8), smem_a=s, smem_b=s, stages=3))",
    );
    let capacities: Vec<_> = graph.channels.iter().filter_map(|channel| channel.capacity).collect();
    let pipeline = graph.pipeline.unwrap();
    assert_eq!(
        (capacities, pipeline.tiles, pipeline.stage_bytes()),
        (vec![3, 3], 8, 2 * 64 * 8 * 4)
    );
}

#[test]
fn the_least_number_of_stages_that_hide_a_load_is_exact() {
    for (load, compute) in (1..12).flat_map(|load| (1..6).map(move |compute| (load, compute))) {
        let stages = Timeline::stages_to_hide(load, compute) as usize;
        assert_eq!(Timeline::new(40, stages, load, compute).end(), load + 40 * compute);
        assert!(Timeline::new(40, stages - 1, load, compute).end() > load + 40 * compute);
    }
}

#[test]
fn what_arith_cannot_compute_stops_the_run() {
    let operator = |input: &str, body: &str| {
        run(&format!(
            "// input x = [{input}]\ndfg.operator @o inputs(%x: f32) outputs(%y: i32) {{\n{body}\ndfg.output %r : i32\n}}"
        ))
    };
    let (signed, unsigned) =
        ("%r = arith.fptosi %x : f32 to i32", "%r = arith.fptoui %x : f32 to i32");
    assert_eq!(operator("-2147483648, -2.5", signed), "y = [-2147483648, -2]");
    assert_eq!(operator("2147483648, -0.5", unsigned), "y = [-2147483648, 0]");
    for (input, body) in [("1e20", signed), ("2147483648", signed), ("-1", unsigned)] {
        assert!(operator(input, body).contains("does not fit in i32"));
    }
    let wide = "%c = arith.constant 1 : i32\n%r, %h = arith.mului_extended %c, %c : i32";
    assert!(operator("1", wide).contains("several results"));
}
