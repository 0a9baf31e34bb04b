//! The verifier, the interpreter and the checks each find the faults that they are for.

use tilescope_core::algebra::Int;
use tilescope_core::kernel::ir::{BufferId, Expr, Scalar, Stmt, THREAD};
use tilescope_core::kernel::{Elements, Features, Kernel, Plan, Problem};

use crate::sources::{F32, gemm, plan, transpose};

fn staged() -> Plan {
    plan(&transpose("Float32", [32, 32], "through=smem(Float32, (32,32):(33,1))"))
}

/// What the interpreter says of `plan`'s kernel after `damage`.
fn fault(plan: &Plan, damage: impl FnOnce(&mut Kernel)) -> String {
    let mut kernel = plan.kernel(Features::default()).unwrap();
    damage(&mut kernel);
    Problem::new(plan, 0)
        .unwrap()
        .interpret(&kernel)
        .map_or_else(|error| error.to_string(), |verdict| verdict.fault.expect("a fault"))
}

fn without(body: &mut Vec<Stmt>, unwanted: &dyn Fn(&Stmt) -> bool) {
    body.retain(|stmt| !unwanted(stmt));
    body.iter_mut().filter_map(Stmt::body_mut).for_each(|body| without(body, unwanted));
}

#[test]
fn a_missing_barrier_is_a_race() {
    let found =
        fault(&staged(), |kernel| without(&mut kernel.body, &|stmt| *stmt == Stmt::Barrier));
    assert_eq!(
        found,
        "race: thread 32 of workgroup 0 writes through[33] and thread 1 of workgroup 0 reads through[33], with no barrier between"
    );
}

#[test]
fn a_stage_that_is_refilled_while_it_is_read_is_a_race() {
    let found = fault(&plan(&gemm(F32, [32, 32, 64], "stages=1")), |kernel| {
        let turn = kernel.body.iter_mut().find(|stmt| matches!(stmt, Stmt::For(_))).unwrap();
        assert_eq!(turn.body_mut().unwrap().pop(), Some(Stmt::Barrier));
    });
    assert!(
        found.starts_with("race: ")
            && found.contains("reads smem_a[")
            && found.contains("writes smem_a["),
        "{found}"
    );
}

#[test]
fn writes_to_parts_of_one_declared_unit_race() {
    for name in ["through", "dst"] {
        let found = fault(&staged(), |kernel| {
            kernel.buffers.iter_mut().find(|buffer| buffer.name == name).unwrap().unit = 4
        });
        let expected = format!(
            "race: thread 0 of workgroup 0 writes {name}[0] and thread 1 of workgroup 0 writes {name}[1], in the same f32x4"
        );
        assert!(found.starts_with(&expected), "{found}");
    }
    let halves = plan(&transpose("Float16", [33, 47], ""));
    assert!(
        fault(&halves, |kernel| kernel.buffers[1].atomic = false).contains("in the same f16x2")
    );
}

#[test]
fn stray_and_uninitialised_accesses_are_named() {
    let found = fault(&staged(), |kernel| kernel.buffers[2].len = 1024);
    assert_eq!(
        found,
        "out of bounds: thread 225 of workgroup 0 writes through[1024], but through has 1024 elements"
    );
    let found = fault(&staged(), |kernel| {
        without(
            &mut kernel.body,
            &|stmt| matches!(stmt, Stmt::Block(name, _) if name == "write through"),
        )
    });
    assert_eq!(found, "thread 0 of workgroup 0 reads through[0], which nothing has written");
}

#[test]
fn the_verifier_refuses_ill_formed_kernels() {
    let (src, dst, zero) = (BufferId(0), BufferId(1), || Expr::Zero(Scalar::F32));
    let wide = Expr::Ramp { base: Int::ZERO, stride: 1, lanes: 8 };
    let cases = [
        (Stmt::store(src, Int::ZERO, zero()), "src is an input, but is stored to"),
        (
            Stmt::store(dst, Int::ZERO, Expr::Zero(Scalar::I32)),
            "a store to dst needs f32, but its value is i32",
        ),
        (Stmt::store(dst, Int::index("i", 4), zero()), "the variable i is not in scope"),
        (
            Stmt::store(dst, Int::ZERO, Expr::Cast(Scalar::F32, Box::new(zero()))),
            "f32(f32(0)) cannot take operands of type f32",
        ),
        (Stmt::Store { buffer: dst, index: wide, value: zero() }, "there is no type f32x8"),
        (Stmt::If(zero(), Vec::new()), "a condition must be bool, not f32"),
        (
            Stmt::If(Expr::less(Int::index(THREAD, 256), 7), vec![Stmt::Barrier]),
            "a barrier is under a condition that differs between threads",
        ),
        (Stmt::Alloc(BufferId(2)), "through is allocated twice"),
    ];
    for (stmt, expected) in cases {
        assert_eq!(fault(&staged(), |kernel| kernel.body.push(stmt)), expected);
    }
}

/// The verdict on a right output of which one element has been changed by `change`.
fn verdict_after(source: &str, element: usize, change: fn(u32) -> u32) -> Option<String> {
    let plan = plan(source);
    let problem = Problem::new(&plan, 3).unwrap();
    let mut buffers = problem.buffers.clone();
    plan.kernel(Features::default()).unwrap().interpret(&mut buffers).unwrap();
    let mut output: Elements = buffers.pop().unwrap();
    output.set(element, change(output.get(element)));
    problem.check(output.bytes().into()).unwrap().fault
}

#[test]
fn one_wrong_element_is_found_by_every_check() {
    let padded = "copy_kernel(gmem(Float32, (5,6):(6,1)), gmem(Float32, (5,6):(1,8)))";
    assert!(verdict_after(padded, 10, |bits| bits ^ 1).unwrap().starts_with("dst(2,1) is "));
    assert_eq!(
        verdict_after(padded, 6, |bits| bits ^ 1).unwrap(),
        "element 6 of dst's buffer is padding, but was overwritten"
    );

    let off_by_a_hundredth = |bits| (f32::from_bits(bits) + 0.01).to_bits();
    let off_by_one = |bits| (f32::from_bits(bits) + 1.0).to_bits();
    let not_a_number = |_| f32::NAN.to_bits();
    // The second is deep enough to be checked by Freivalds' test.
    for source in [gemm(F32, [6, 10, 40], ""), gemm(F32, [6, 10, 1100], "")] {
        assert_eq!(verdict_after(&source, 23, |bits| bits), None);
        for change in [off_by_a_hundredth, off_by_one, not_a_number] {
            assert!(verdict_after(&source, 23, change).unwrap().starts_with("c(2,3) is "));
        }
    }
    let padded = "gemm_kernel(gmem(Int32, (3,4)), gmem(Int32, (5,4)), gmem(Int32, (3,5):(1,4)))";
    assert!(verdict_after(padded, 3, |bits| bits ^ 1).unwrap().contains("padding"));
    assert!(verdict_after(padded, 4, |bits| bits ^ (1 << 31)).unwrap().starts_with("c(0,1) is "));
}
