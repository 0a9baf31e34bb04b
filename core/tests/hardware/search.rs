use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use fastrand::Rng;
use tilescope_core::algebra::Tensor;
use tilescope_core::analysis::{Candidates, Change, Cure, Ending, find_swizzle};
use tilescope_core::hardware::{Direction, SharedOp, Target};
use tilescope_core::partition::TiledCopy;

use crate::banks::{LDMATRIX, MFMA_ROWS, ROWS};
use crate::{notes, pick, read, refuses, shown};

fn search(
    tile: &str,
    accesses: &[(Direction, Rc<TiledCopy>)],
    target: Target,
    candidates: Candidates,
) -> Cure {
    let maps: Vec<_> = accesses
        .iter()
        .map(|(way, copy)| (*way, copy.thread_map((*way).into()).unwrap()))
        .collect();
    find_swizzle(&read(&format!("smem({tile})")), &maps, target, candidates).unwrap()
}

/// The ways and wavefronts of an access, from each thread's partition and nothing of `analysis`.
/// Each vector must be whole and aligned.
fn by_hand(tensor: &Tensor, direction: Direction, copy: &TiledCopy, target: Target) -> (i64, i64) {
    let (bits, vector) = (copy.atom.value_bits, copy.atom.values);
    let share = |thread: i64| {
        copy.partition(direction.into(), tensor, &thread.into()).unwrap().compile().unwrap()
    };
    let shares: Vec<_> = (0..copy.threads().unwrap()).map(share).collect();
    let rule =
        target.bank_rule(SharedOp { direction, bytes: (bits * vector / 8).max(1), matrices: None });
    let (mut ways, mut total) = (0, 0);
    for wave in shares.chunks(target.wave_size() as usize) {
        for first in (0..wave[0].size()).step_by(vector as usize) {
            for phase in &rule.phases {
                let mut banks = BTreeMap::<i64, BTreeSet<i64>>::new();
                for (share, step) in phase
                    .iter()
                    .filter_map(|lane| wave.get(lane))
                    .flat_map(|s| (0..vector).map(move |v| (s, v)))
                {
                    assert_eq!(
                        (share.at(first) % vector, share.at(first + step)),
                        (0, share.at(first) + step)
                    );
                    let word = share.at(first + step) * bits / 32;
                    banks.entry(word % rule.banks).or_default().insert(word);
                }
                let passes = banks.values().map(BTreeSet::len).max().unwrap_or(0) as i64;
                (ways, total) = (ways.max(passes), total + passes);
            }
        }
    }
    (ways, total)
}

#[test]
fn each_suggestion_is_one_to_one_and_costs_what_it_claims() {
    let (mut rng, mut seen) = (Rng::with_seed(5), [0; 3]);
    for _ in 0..150 {
        let (dtype, bits) = pick(
            &mut rng,
            &[("Int4", 4), ("Int8", 8), ("Float16", 16), ("Float32", 32), ("Float64", 64)],
        );
        let (target, columns) = (pick(&mut rng, &Target::ALL), pick(&mut rng, &[32, 64, 96]));
        let mut access = |direction| {
            let vector = (pick(&mut rng, &[8, 32, 64, 128]) / bits).clamp(1, 8);
            let across = pick(&mut rng, &[1, 2, 4, 32 / vector]);
            let down = (64 / across).min(32);
            let order = if rng.bool() { format!("({across},1)") } else { format!("(1,{down})") };
            let atom = format!("make_copy_atom(UniversalCopy({}), {dtype})", vector * bits);
            (
                direction,
                read(&format!(
                    "make_tiled_copy_tv({atom}, ({down},{across}):{order}, (1,{vector}):(0,1))"
                )),
            )
        };
        let accesses = [access(Direction::Store), access(Direction::Load), access(Direction::Load)];
        let accesses = &accesses[..rng.usize(1..=3)];
        let tile = format!("{dtype}, (32,{columns}):({},1)", columns + pick(&mut rng, &[0, 0, 8]));
        let cure = search(&tile, accesses, target, Candidates::All);

        let tensor = &cure.report.traffic.tensor;
        let map = tensor.compile().unwrap();
        let offsets: BTreeSet<_> = (0..map.size()).map(|index| map.at(index)).collect();
        assert_eq!(offsets.len() as i64, 32 * columns, "{tensor}");
        assert_eq!(
            ((offsets.last().unwrap() + 1) * bits + 7) / 8 - 4 * columns * bits,
            cure.extra_bytes
        );
        let count = |tensor: &Tensor| {
            let each =
                accesses.iter().map(|(direction, copy)| by_hand(tensor, *direction, copy, target));
            each.fold((0, 0), |(ways, total), one| (one.0.max(ways), total + one.1))
        };
        assert_eq!(
            count(tensor),
            (cure.report.total.ways, cure.report.total.wavefronts),
            "{tensor} {target}"
        );
        assert!(count(tensor) <= count(&read(&format!("smem({tile})"))));
        assert_eq!(cure.ending == Ending::ConflictFree, cure.report.total.ways == 1);
        seen[0] += i32::from(matches!(cure.change, Some(Change::Swizzle(_))));
        seen[1] += i32::from(matches!(cure.change, Some(Change::Padding { .. })));
        seen[2] += i32::from(cure.ending == Ending::Exhausted);
    }
    assert!(seen.iter().all(|&count| count > 0), "{seen:?}");
}

#[test]
fn the_swizzle_fits_the_width() {
    for (width, swizzle) in [(32, "S<2,3,3>"), (64, "S<3,3,3>"), (128, "S<3,3,4>")] {
        let source = format!("find_swizzle(smem(Float16, (8,{width}):({width},1)), load={ROWS})");
        assert!(
            shown(&source).contains(&format!("{swizzle} o 0 o (8,{width}):({width},1)")),
            "{}",
            shown(&source)
        );
        assert!(
            notes(&source).starts_with(&format!("Conflict-free: {swizzle}, at no cost in memory"))
        );
    }
}

#[test]
fn padding_states_its_bytes_and_gives_way_to_a_swizzle() {
    let read_rows = [(Direction::Load, read(MFMA_ROWS))];
    let padded =
        search("Float16, (16,64):(64,1)", &read_rows, Target::Gfx942, Candidates::Paddings);
    assert_eq!(
        padded.verdict,
        "Conflict-free: padding each 64 elements to 80, at a cost of 480 bytes"
    );
    let swizzled = search("Float16, (16,64):(80,1)", &read_rows, Target::Gfx942, Candidates::All);
    assert_eq!(swizzled.verdict, "Conflict-free: S<2,4,2>, in 480 bytes less");
}

#[test]
fn a_wrong_swizzle_or_a_misaligned_pitch_is_replaced_and_a_right_one_kept() {
    let found =
        |layout: &str| shown(&format!("find_swizzle(smem(Float16, {layout}), load={LDMATRIX})"));
    let right = "S<3,3,3> o 0 o (64,64):(64,1)";
    for layout in [right, "S<3,4,3> o 0 o (64,64):(64,1)", "(64,64):(65,1)"] {
        assert_eq!(found(layout), shown(&format!("smem(Float16, {right})")));
    }
    refuses(
        &format!("find_swizzle(smem(Float16, (64,64):(1,64)), load={LDMATRIX})"),
        "no swizzle or padding",
    );
    refuses(
        "find_swizzle(smem(Float32, (32,4):(2,1)), load=32:1)",
        "several elements in one place",
    );
}
