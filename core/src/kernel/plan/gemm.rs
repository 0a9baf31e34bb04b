//! `c(M,N) = a(M,K) * b(N,K)^T`: the plan, its defaults and its checks.

use serde::{Deserialize, Serialize};

use super::array::Array;
use super::share::Share;
use super::{Plan, atom_lanes, check_tile, common_tile, coordinate_text, defaults, dimensions};
use crate::algebra::{self, Dim, Element, Tensor};
use crate::analysis;
use crate::diagnostic::{Error, Result, bail, ensure, error};
use crate::hardware::{Direction, Operand, Side, Target};
use crate::kernel::ir::Scalar;
use crate::partition::{TiledCopy, TiledMma, coordinate_in};

const MAX_STAGES: i64 = 8;

/// The keywords of `gemm_kernel`. Pairs are for A and for B.
#[derive(Clone, Debug, Default)]
pub struct GemmOptions {
    pub mma: Option<TiledMma>,
    pub tile: Option<[i64; 3]>,
    pub load: [Option<TiledCopy>; 2],
    pub smem: [Option<Tensor>; 2],
    pub read: [Option<TiledCopy>; 2],
    /// 0 reads the fragments straight from global memory.
    pub stages: Option<i64>,
}

/// The positions of the operands of `gemm_kernel`; B's keyword follows A's.
const MMA: usize = 3;
const TILE: usize = 4;
const LOAD: usize = 5;
const SMEM: usize = 7;
const READ: usize = 9;
const STAGES: usize = 11;

/// How one operand passes through shared memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Staging {
    pub load: TiledCopy,
    /// One stage, or all of them as a third mode.
    pub smem: Array,
    pub read: Option<TiledCopy>,
}

impl Staging {
    pub(super) fn stage_bytes(&self) -> u64 {
        self.smem.bytes().div_ceil(self.smem.shape.get(2).map_or(1, |&stages| stages as u64))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GemmPlan {
    pub a: Array,
    pub b: Array,
    pub c: Array,
    pub mma: TiledMma,
    pub tile: [i64; 3],
    pub stages: i64,
    /// For A and B; empty when `stages` is 0.
    pub staging: Vec<Staging>,
    pub threads: i64,
}

impl Plan {
    /// An error blames an operand of `gemm_kernel`.
    pub fn gemm(a: &Tensor, b: &Tensor, c: &Tensor, options: GemmOptions) -> Result<Self> {
        let matrix = |name, tensor, position| {
            matrix(name, tensor).map_err(|error: Error| error.blame(position))
        };
        let (a, b, c) = (matrix("a", a, 0)?, matrix("b", b, 1)?, matrix("c", c, 2)?);
        check_operands(&a, &b, &c)?;
        let stages = stages(&options).map_err(|error| error.blame(STAGES))?;
        let (mma, tile) = tiling(&a, &b, &c, &options)?;
        check_mma(&mma).map_err(|error| error.blame(MMA))?;
        let mut threads = 0;
        for operand in Operand::ALL {
            let share = Share::of_mma(&mma, operand, &operand.axes().map(|axis| tile[axis]));
            let share = share
                .map_err(|error| error.within(format!("mma, operand {operand}")).blame(TILE))?;
            threads = share.thread_count()?;
            if operand == Operand::C {
                share.check_size()?;
            }
        }
        let mut plan = GemmPlan { a, b, c, mma, tile, stages, staging: Vec::new(), threads };
        for operand in [Operand::A, Operand::B].into_iter().filter(|_| stages > 0) {
            let staging = plan.stage(operand, &options, threads)?;
            plan.threads = plan.threads.max(staging.load.threads()?);
            plan.staging.push(staging);
        }
        plan.check_matrices().map_err(|error| error.blame(MMA))?;
        Self::Gemm(Box::new(plan)).checked()
    }
}

fn matrix(name: &str, tensor: &Tensor) -> Result<Array> {
    use Element::{BF16, F16, F32, I8, I32, TF32, U8, U32};
    let array = Array::global(name, tensor)?;
    ensure!(array.shape.len() == 2, "{name} must have two modes, but has {}", array.shape.len());
    let element = array.element_type();
    let known = matches!(element, F32 | TF32 | F16 | BF16 | I32 | U32 | I8 | U8);
    ensure!(
        known,
        "a GEMM takes f32, f16, bf16, and integers of 32 or 8 bits, but {name} holds {element}"
    );
    Ok(array)
}

fn check_operands(a: &Array, b: &Array, c: &Array) -> Result<()> {
    let [of_a, of_b, of_c] = [a, b, c].map(|array| dimensions(&array.shape));
    if a.shape[1] != b.shape[1] {
        return Err(error!(
            "a is M x K and b is N x K, so their K must agree, but they are {of_a} and {of_b}"
        )
        .blame(1));
    }
    let fits = || {
        ensure!(
            c.shape == [a.shape[0], b.shape[0]],
            "a is {of_a} and b is {of_b}, so c must be {}x{}, not {of_c}",
            a.shape[0],
            b.shape[0]
        );
        let [x, y, z] = [a, b, c].map(Array::element_type);
        ensure!(
            [a, b].iter().all(|input| input.scalar.is_float() == c.scalar.is_float()),
            "a GEMM cannot mix floats and integers, but a, b and c hold {x}, {y} and {z}"
        );
        ensure!(
            c.scalar.is_float() || c.scalar.is_arithmetic(),
            "sums of integers need 32 bits, but c holds {z}"
        );
        let signed = |array: &Array| matches!(array.scalar, Scalar::I8 | Scalar::I32);
        ensure!(
            signed(c) || !(signed(a) || signed(b)),
            "a and b hold {x} and {y}, so c must be signed, not {z}"
        );
        c.check_writable()
    };
    fits().map_err(|error| error.blame(2))
}

fn check_mma(mma: &TiledMma) -> Result<()> {
    let name = &mma.atom.instruction.mnemonic;
    ensure!(
        mma.atom.blocks == 1,
        "{name} makes {} independent products at once, and a GEMM is one",
        mma.atom.blocks
    );
    ensure!(
        mma.atom.registers(Operand::C).is_some(),
        "{name} keeps C in tensor memory, which WebGPU has nothing to stand for"
    );
    Ok(())
}

/// An instruction such as `ldmatrix` takes whole, aligned rows.
fn check_rows(read: &TiledCopy, tile: &Tensor) -> Result<()> {
    if read.atom.threads > 1 {
        analysis::banks(
            tile,
            &[(Direction::Load, read.thread_map(Side::Src)?)],
            Target::default(),
        )?;
    }
    Ok(())
}

fn stages(options: &GemmOptions) -> Result<i64> {
    let of_smem = options
        .smem
        .iter()
        .flatten()
        .find_map(|tile| tile.layout.modes().nth(2)?.static_size().ok());
    let stages = options.stages.or(of_smem).unwrap_or(2);
    ensure!(
        (0..=MAX_STAGES).contains(&stages),
        "stages must be from 0 to {MAX_STAGES}, not {stages}"
    );
    let staged = options.smem.iter().any(Option::is_some)
        || options.load.iter().chain(&options.read).any(Option::is_some);
    ensure!(
        stages > 0 || !staged,
        "stages=0 uses no shared memory, so it takes no load_, smem_ or read_ keyword"
    );
    Ok(stages)
}

/// The tiled MMA and the workgroup's tile, each chosen to suit whatever else is given.
fn tiling(a: &Array, b: &Array, c: &Array, options: &GemmOptions) -> Result<(TiledMma, [i64; 3])> {
    let shape = [a.shape[0], b.shape[0], a.shape[1]];
    // A 128x128 tile pays once there are enough of them to fill a large GPU.
    let side = if shape[0] * shape[1] >= 128 * 128 * 128 { 128 } else { 64 };
    let depth = 4096 / side / i64::from(a.scalar.bits().min(b.scalar.bits()) / 8);
    let (mut wanted, mut least, mut fixed) = ([side, side, depth], [1; 3], [None; 3]);
    if let Some(mma) = &options.mma {
        least = mma.shape;
        // Each thread, or each subgroup of a real matrix instruction, reuses what it has read.
        let reach = |axis: usize| {
            if mma.atom.cooperative { 2 * mma.shape[axis] } else { 4 * mma.counts[axis] }
        };
        wanted = [reach(0), reach(1), depth.min(32)];
        if mma.shape[0].max(mma.shape[1]) > 64 {
            wanted[2] = depth / 2;
        }
    }
    for (side, axes) in [Operand::A, Operand::B].map(Operand::axes).into_iter().enumerate() {
        for copy in options.load[side].iter().chain(&options.read[side]) {
            for (axis, extent) in axes.into_iter().zip(copy.tile_shape()?) {
                least[axis] = common_tile(1, &[&[least[axis]], &[extent]])[0];
            }
        }
        for (axis, mode) in
            axes.into_iter().zip(options.smem[side].iter().flat_map(|tile| tile.layout.modes()))
        {
            fixed[axis] = fixed[axis].or(mode.static_size().ok());
        }
    }
    let fit = |axis: usize| {
        least[axis] * (defaults::cover(shape[axis], wanted[axis]) / least[axis]).max(1)
    };
    let tile = options
        .tile
        .unwrap_or_else(|| [0, 1, 2].map(|axis| fixed[axis].unwrap_or_else(|| fit(axis))));
    for operand in Operand::ALL {
        check_tile(&operand.axes().map(|axis| tile[axis])).map_err(|error| error.blame(TILE))?;
    }
    if let Some(mma) = &options.mma {
        return Ok((mma.clone(), tile));
    }
    let threads = [0, 1].map(|axis| {
        defaults::divisor(tile[axis] / algebra::gcd(tile[axis], 4), (tile[axis] / 8).clamp(8, 16))
    });
    Ok((defaults::fma_grid(a, b, c, threads, [0, 1].map(|axis| tile[axis] / threads[axis]))?, tile))
}

impl GemmPlan {
    /// M, N and K.
    pub fn shape(&self) -> [i64; 3] {
        [self.a.shape[0], self.b.shape[0], self.a.shape[1]]
    }

    pub(super) fn is_emulated(&self) -> bool {
        self.mma.atom.shape != [1, 1, 1] && !self.mma.atom.cooperative
    }

    pub(super) fn array(&self, operand: Operand) -> &Array {
        [&self.a, &self.b, &self.c][operand as usize]
    }

    pub(super) fn tile_of(&self, operand: Operand) -> [i64; 2] {
        operand.axes().map(|axis| self.tile[axis])
    }

    pub(super) fn share(&self, operand: Operand) -> Result<Share> {
        Share::of_mma(&self.mma, operand, &self.tile_of(operand))
    }

    pub(super) fn options(&self) -> GemmOptions {
        let staging = [0, 1].map(|side| self.staging.get(side));
        GemmOptions {
            mma: Some(self.mma.clone()),
            tile: Some(self.tile),
            load: staging.map(|staging| Some(staging?.load.clone())),
            smem: staging.map(|staging| Some(staging?.smem.tensor.clone())),
            read: staging.map(|staging| staging?.read.clone()),
            stages: Some(self.stages),
        }
    }

    fn stage(&self, operand: Operand, options: &GemmOptions, threads: i64) -> Result<Staging> {
        let (side, array, tile) = (operand as usize, self.array(operand), self.tile_of(operand));
        let keyword = |prefix: &str| format!("{prefix}_{}", array.name);
        let smem = || {
            let tensor = match &options.smem[side] {
                Some(tensor) => tensor.clone(),
                None if let Some(read) =
                    options.read[side].as_ref().filter(|read| read.atom.threads > 1) =>
                {
                    // Rows of 16 bytes, along whichever mode the instruction reads.
                    let tiles =
                        [[0, 1], [1, 0]].map(|order| defaults::matrix_tile(array, tile, order));
                    let [down, across] = tiles;
                    across.and_then(|tile| check_rows(read, &tile).map(|()| tile)).or(down)?
                }
                None => {
                    let rows =
                        self.share(operand)?.modes[1].leaves().next().and_then(Dim::as_static);
                    defaults::operand_tile(
                        array,
                        tile,
                        rows.filter(|&(_, stride)| stride == 1)
                            .map_or(1, |(run, _)| algebra::gcd(run, tile[0])),
                    )?
                }
            };
            let smem = Array::shared(&keyword("smem"), &tensor, array)?;
            let (found, stage) = (dimensions(&smem.shape), dimensions(&tile));
            let fits = smem.shape == tile || smem.shape == [tile[0], tile[1], self.stages];
            ensure!(
                fits,
                "{} is {found}, but must be the tile's {stage}, or {stage}x{} with its stages",
                smem.name,
                self.stages
            );
            Ok(smem)
        };
        let smem = smem().map_err(|error: Error| error.blame(SMEM + side))?;
        let load = match &options.load[side] {
            Some(load) => load.clone(),
            None => defaults::spread(array, &tile, array.scalar.max_lanes().into(), threads)?,
        };
        let fits = atom_lanes(&load, array).and_then(|_| Share::of_copy(&load, &tile));
        fits.map_err(|error| error.within(keyword("load")).blame(LOAD + side))?;
        let read = options.read[side].clone();
        if let Some(read) = &read {
            self.check_read(operand, read)
                .and_then(|()| check_rows(read, &smem.first_stage()?))
                .map_err(|error| error.within(keyword("read")).blame(READ + side))?;
        }
        Ok(Staging { load, smem, read })
    }

    /// A read must give each thread the elements that the MMA wants of it.
    fn check_read(&self, operand: Operand, read: &TiledCopy) -> Result<()> {
        atom_lanes(read, self.array(operand))?;
        if read.tv == self.mma.tv(operand)? && read.tile_shape()?[..] == self.mma.tile(operand) {
            return Ok(());
        }
        let tile = self.tile_of(operand);
        let (given, wanted) =
            (read.thread_map(Side::Dst)?.over(&tile)?, self.mma.thread_map(operand)?.over(&tile)?);
        let hint = format!("make it with make_tiled_copy_{operand}(atom, mma)");
        ensure!(
            given.threads() == wanted.threads(),
            "it has {} threads, but the MMA has {}; {hint}",
            given.threads(),
            wanted.threads()
        );
        let (mut held, needed) = (given.table()?, wanted.table()?);
        for (thread, (held, needed)) in held
            .chunks_mut(given.values() as usize)
            .zip(needed.chunks(wanted.values() as usize))
            .enumerate()
        {
            held.sort_unstable();
            if let Some(&index) = needed
                .iter()
                .find(|index| **index != u32::MAX && held.binary_search(index).is_err())
            {
                let element = coordinate_text(&coordinate_in(&tile, index.into()));
                bail!(
                    "the MMA wants {operand}{element} in thread {thread}, and this copy does not put it there; {hint}"
                );
            }
        }
        Ok(())
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let (atom, mut notes) = (&self.mma.atom, Vec::new());
        if self.is_emulated() {
            notes.push(format!(
                "emulated: WebGPU has no {}, so lanes exchange their fragments through workgroup memory; the time is no forecast of CUDA or HIP speed",
                atom.instruction.mnemonic
            ));
        }
        if atom.cooperative {
            notes.push("the driver decides how a cooperative matrix is read, so predicted conflicts cover only the stores".into());
        }
        let [tensors, atom] = [
            Operand::ALL.map(|operand| self.array(operand).element_type()),
            Operand::ALL.map(|operand| atom.element(operand)),
        ];
        if tensors[..2] != atom[..2] {
            notes.push(format!(
                "the atom takes {} and {}, but the kernel multiplies the tensors' {} and {}",
                atom[0], atom[1], tensors[0], tensors[1]
            ));
        }
        notes
    }
}
