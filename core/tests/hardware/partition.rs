use std::rc::Rc;

use fastrand::Rng;
use tilescope_core::algebra::{Int, IntTuple, Iter, Layout, Tensor, layout};
use tilescope_core::hardware::{Operand, Side};
use tilescope_core::partition::{Owner, ThreadMap, TiledCopy, TiledMma, coordinate_in};

use crate::{notes, pick, read, refuses, shown};

fn identity(shape: &[i64]) -> Tensor {
    let layout = Layout::identity(&IntTuple::of(shape.iter().copied())).unwrap();
    Tensor::from(layout).with_iter(Iter::Coord(IntTuple::of(shape.iter().map(|_| 0)).into()))
}

fn coordinates(share: &Tensor) -> Vec<Vec<i64>> {
    let at = |value: i64| share.crd2idx(&value.into()).unwrap().static_leaves().unwrap();
    (0..share.layout.size().unwrap().as_static().unwrap()).map(at).collect()
}

/// The owners of each element, and the table, must be what enumerating the map gives.
fn assert_inverts(map: &ThreadMap) {
    let mut expected = vec![Vec::new(); map.shape().iter().product::<i64>() as usize];
    let table = map.table().unwrap();
    for (thread, value) in (0..map.threads()).flat_map(|t| (0..map.values()).map(move |v| (t, v))) {
        let index = map.index(Owner { thread, value });
        let listed = table[(thread * map.values() + value) as usize];
        assert_eq!(index.map_or(ThreadMap::NOWHERE, |index| index as u32), listed);
        index.inspect(|&index| expected[index as usize].push(Owner { thread, value }));
    }
    for (index, owners) in (0..).zip(expected) {
        let coordinate = coordinate_in(map.shape(), index);
        assert_eq!(map.owners(&coordinate).unwrap(), owners, "{coordinate:?} of {map:?}");
        assert_eq!(map.first_owner(&coordinate), owners.first().copied());
    }
}

/// A thread's partition, static or dynamic, must list what the map gives that thread, in order.
fn assert_agrees(rng: &mut Rng, map: &ThreadMap, partition: impl Fn(&Tensor, &Int) -> Tensor) {
    let mut shape: Vec<_> =
        map.tile().iter().map(|tile| tile * rng.i64(1..=2) + tile / 2 * rng.i64(0..=1)).collect();
    shape.extend(rng.bool().then_some(2));
    let (map, tensor) = (map.over(&shape).unwrap(), identity(&shape));
    let any = partition(&tensor, &Int::index("t", map.threads()));
    for thread in (0..3)
        .map(|_| rng.i64(..map.threads()).rem_euclid(map.threads()))
        .filter(|&t| !map.is_idle(t))
    {
        let held = |value| map.coordinate(Owner { thread, value }).unwrap().to_vec();
        let expected: Vec<_> = (0..map.values()).map(held).collect();
        assert_eq!(coordinates(&partition(&tensor, &thread.into())), expected, "{map:?}");
        assert_eq!(coordinates(&any.bind(&|_| Some(thread.into())).unwrap()), expected);
    }
    if map.threads() * map.values() < 20_000 {
        assert_inverts(&map);
    }
}

fn random_mma(rng: &mut Rng) -> String {
    let (atom, m) = pick(
        rng,
        &[
            ("SM80_16x8x16_F32F16F16F32_TN", 16),
            ("SM70_8x8x4_F32F16F16F32_NT", 8),
            ("rocdl.MFMA(16, 16, 4, Float32)", 16),
            ("rocdl.WMMA(16, 16, 16, Float16)", 16),
            ("UniversalFMA(Float32)", 1),
        ],
    );
    let (places, rows) = pick(
        rng,
        &[
            ("(1,1,1)", 1),
            ("(2,2,1)", 2),
            ("(2,2,1):(2,1,0)", 2),
            ("(1,2,2)", 1),
            ("(2,1,2):(2,0,1)", 2),
        ],
    );
    let orders = ["None".to_owned(), (2 * m * rows).to_string(), format!("({},2):(2,1)", m * rows)];
    format!("make_tiled_mma({atom}, {places}, ({}, None, None))", orders[rng.usize(..3)])
}

#[test]
fn an_mma_partition_is_its_thread_map() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..60 {
        let (mma, operand) =
            (read::<Rc<TiledMma>>(&random_mma(&mut rng)), pick(&mut rng, &Operand::ALL));
        let map = mma.thread_map(operand).unwrap();
        assert_agrees(&mut rng, &map, |tensor, thread| {
            mma.partition(operand, tensor, thread).unwrap()
        });
    }
}

#[test]
fn a_copy_partition_is_its_thread_map() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..60 {
        let op = pick(
            &mut rng,
            &[
                "UniversalCopy32b()",
                "SM75_U32x1_LDSM_N",
                "SM90_U16x4_STSM_T",
                "rocdl.cdna4.LDSReadTrans16_64b()",
            ],
        );
        let threads = pick(&mut rng, &["(8,4):(4,1)", "(16,4):(1,16)", "(4,8):(8,1)"]);
        let values = pick(&mut rng, &["(1,8):(8,1)", "(2,4):(4,1)", "(4,2):(1,4)"]);
        let copy: Rc<TiledCopy> = read(&format!(
            "make_tiled_copy_tv(make_copy_atom({op}, Float16), {threads}, {values})"
        ));
        let side = pick(&mut rng, &[Side::Src, Side::Dst]);
        let map = copy.thread_map(side).unwrap();
        assert_agrees(&mut rng, &map, |tensor, thread| {
            copy.partition(side, tensor, thread).unwrap()
        });
    }
    let scattered: Rc<TiledCopy> =
        read("make_tiled_copy(make_copy_atom(UniversalCopy32b(), 32), (4,2):(2,1), [4:2|2:1])");
    let map = scattered.thread_map(Side::Src).unwrap();
    assert_eq!((map.tile(), map.even_copies()), (&[8, 2][..], Some(1)));
}

#[test]
fn retile_names_the_register_of_each_copied_element() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..60 {
        let (source, operand) = (random_mma(&mut rng), pick(&mut rng, &Operand::ALL));
        let mma: Rc<TiledMma> = read(&source);
        let copy: Rc<TiledCopy> = read(&format!(
            "make_tiled_copy_{operand}(make_copy_atom(UniversalCopy32b(), 32), {source})"
        ));
        let tensor = identity(&mma.tile(operand).map(|extent| extent * rng.i64(1..=3)));
        let thread = Int::from(0);
        let share = mma.partition(operand, &tensor, &thread).unwrap();
        let retiled = copy
            .retile(&Layout::compact(&share.layout.shape()).unwrap())
            .unwrap()
            .compile()
            .unwrap();
        let (wanted, copied) = (
            coordinates(&share),
            coordinates(&copy.partition(Side::Dst, &tensor, &thread).unwrap()),
        );
        let found: Vec<_> =
            (0..retiled.size()).map(|value| wanted[retiled.at(value) as usize].clone()).collect();
        assert_eq!(found, copied, "{source} {operand}");
    }
}

#[test]
fn any_layout_and_any_linear_map_inverts() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..300 {
        let [a, b, c, d] = [(); 4].map(|()| rng.i64(1..5));
        let [p, q, r, s] = [(); 4].map(|()| rng.i64(0..9));
        let strided = ThreadMap::new(&layout!((a, b), (c, d); (p, q), (r, s)), &[4, 6]).unwrap();
        assert_inverts(&strided.over(&[rng.i64(1..10), rng.i64(1..14)]).unwrap());
        let mut bases =
            |count| (0..count).map(|_| vec![rng.i64(0..4), rng.i64(0..8)]).collect::<Vec<_>>();
        assert_inverts(&ThreadMap::linear(&[4, 8], &bases(3), &bases(2), 32).unwrap());
    }
}

#[test]
fn every_owner_is_listed_at_any_size() {
    let mma = "tm = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1), (32,32,16))\n";
    assert_eq!(shown(&format!("{mma}owners(tm, MmaOperand.A, (21,11))")), "T53 V5, T117 V5");
    let far = format!("{mma}owners(tm, MmaOperand.C, (1048575,1048575), shape=(1048576,1048576))");
    assert_eq!(shown(&far), format!("T127 V{}", (1_i64 << 33) - 1));
    refuses(&format!("{mma}owners(tm, MmaOperand.A, (32,0))"), "not inside (32,16)");
    refuses(&format!("{mma}owners(tm, (0,0))"), "say which");
}

#[test]
fn a_partition_has_the_modes_that_the_atoms_leave() {
    let with = |last: &str| {
        shown(&format!("tm = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (3,4,2))\n{last}"))
    };
    assert_eq!(with("tm.tile_size_mnk"), "!fly.int_tuple<(48,32,32)>");
    assert_eq!(with("size(tm.thr_layout_vmnk)"), "!fly.int_tuple<768>");
    assert_eq!(with("partition_shape_A(tm, (96,64))"), "!fly.int_tuple<((2,2,2),2,2)>");
    assert_eq!(with("partition_shape_C(tm, (96,96))"), "!fly.int_tuple<((2,2),2,3)>");
}

#[test]
fn a_later_wave_gets_its_own_block_with_a_note() {
    let source = "tm = make_tiled_mma(rocdl.MFMA(16, 16, 16, Float16), (2,2,1):(1,2,0))
tm.thr_slice(64).partition_B(make_identity_tensor((32,16)))";
    assert!(shown(source).starts_with("!fly.coord_tensor<(0,0),"));
    assert!(notes(source).contains("FlyDSL gives !fly.coord_tensor<(16,0),"));
}

#[test]
fn tilings_that_cannot_work_are_refused() {
    let mma = |rest: &str| format!("make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, {rest})");
    refuses(&mma("(2,2,1):(1,1,0)"), "each of 0 to 3 once");
    refuses(&mma("(?,2,1):(2,1,0)"), "must be static");
    refuses(&mma("(2,2,1), (16,16,16)"), "M is 16, which is not a multiple of the 32");
    refuses(&format!("{}.get_slice(128)", mma("(2,2,1)")), "no thread 128");
    let ldmatrix = format!(
        "make_tiled_copy_B(make_copy_atom(SM75_U32x4_LDSM_N, Float16), {})",
        mma("(2,2,1)")
    );
    refuses(&ldmatrix, "moves 8 values for each thread, but a thread has 4");
    refuses(
        "make_tiled_mma(amd_mma(\"v_mfma_f32_4x4x4_16b_f16\"), (2,1,1))",
        "16 independent products",
    );
}

#[test]
fn coverage_tells_faults_from_replication() {
    let cases = [
        ("coverage((4,2):(2,1), 8)", "Each element has exactly one owner"),
        ("coverage((4,2):(4,1), (4,4))", "8 elements are held by nobody, such as (2,0)"),
        (
            "coverage((3,2):(1,2), 5)",
            "1 element is held more than once, such as (2) by T0 V1 and T2 V0",
        ),
        ("coverage(((8,1):(1,0), (4,2)), (6,2))", "4 values are out of the bounds (6,2)"),
        (
            "coverage(make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN, (2,2,1)), MmaOperand.A, (65536,65536))",
            "Each element has 2 owners, as intended: they all need it",
        ),
    ];
    for (source, verdict) in cases {
        assert_eq!(shown(source), verdict);
    }
}

#[test]
fn atoms_along_k_share_their_c() {
    let mma = "make_tiled_mma(rocdl.MFMA(16, 16, 16, Float16), (1,2,2):(1,1,2))";
    assert_eq!(shown(&format!("owners({mma}, MmaOperand.C, (0,16))")), "T64 V0, T192 V0");
    let copy = format!("make_tiled_copy_C(make_copy_atom(UniversalCopy32b(), Float32), {mma})");
    for source in [format!("{mma}.tv_layout_C_tiled"), copy] {
        assert!(notes(&source).contains("runs off the tile"));
    }
}
