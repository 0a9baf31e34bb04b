//! A run's outputs do not depend on the schedule.

use std::fmt::Write;

use fastrand::Rng;
use tilescope_core::dataflow::{Outcome, Run};

use crate::dataflow::{LIMIT, root};

const READ: &str = "!dfg.output<i32>";
const WRITE: &str = "!dfg.input<i32>";

/// Processes of uneven rates, each reading two earlier channels; some are read by several.
fn random_module(rng: &mut Rng) -> String {
    let tokens: Vec<_> = (0..rng.usize(..30)).map(|_| rng.i32(-9..9)).collect();
    let (mut module, mut region) = (format!("// input xs = {tokens:?}\n"), String::new());
    let (nodes, mut readable) = (rng.usize(2..6), vec!["%xs".to_owned()]);
    for node in 0..nodes {
        let mut body = format!("%v0 = dfg.pull %a : {READ}\n");
        for step in 0..rng.usize(1..5) {
            let (port, next) = (if rng.bool() { "%a" } else { "%b" }, step + 1);
            writeln!(body, "%p{step} = dfg.pull {port} : {READ}\n%v{next} = arith.subi %p{step}, %v{step} : i32").unwrap();
            body += &format!("dfg.push %v{next} to %o : {WRITE}\n").repeat(rng.usize(..4));
        }
        let body = if rng.u8(..6) > 0 { format!("dfg.loop {{\n{body}}}") } else { body };
        writeln!(module, "dfg.process @p{node} inputs(%a: {READ}, %b: {READ}) outputs(%o: {WRITE}) {{\n{body}\n}}").unwrap();
        let [a, b] = [0; 2].map(|_| readable[rng.usize(..readable.len())].clone());
        let out = if node + 1 == nodes { "%ys".into() } else { format!("%c{node}#0") };
        if node + 1 < nodes {
            writeln!(region, "%c{node}:2 = dfg.channel({}) : i32", rng.usize(..4)).unwrap();
            readable.push(format!("%c{node}#1"));
        }
        writeln!(
            region,
            "dfg.instantiate @p{node} inputs({a}, {b}) outputs({out}) : ({READ}, {READ}) -> {WRITE}"
        )
        .unwrap();
    }
    format!("{module}dfg.region @main inputs(%xs: {READ}) outputs(%ys: {WRITE}) {{\n{region}}}")
}

#[test]
fn outputs_and_outcome_are_the_same_under_every_schedule() {
    let mut outcomes = [0; 2];
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let source = random_module(&mut rng);
        let graph = root(&source);
        let mut fair = Run::new(&graph, LIMIT).unwrap();
        let outcome = fair.finish();
        for _ in 0..6 {
            let (mut run, favourite) = (Run::new(&graph, LIMIT).unwrap(), rng.usize(..));
            let other = run.finish_with(
                |count| if rng.u8(..4) > 0 { favourite } else { rng.usize(..) } % count,
            );
            assert_eq!(other, outcome, "{source}");
            assert!(run.outputs().eq(fair.outputs()), "{source}");
        }
        outcomes[usize::from(outcome == Outcome::Finished)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 30), "{outcomes:?}");
}
