//! `dst[c] = src[c]`, directly or through a tile of shared memory.

use serde::{Deserialize, Serialize};

use super::array::Array;
use super::fragment::Fragment;
use super::share::{Share, Vector};
use super::window::Window;
use super::{Plan, SharedTile, atom_lanes, check_tile, common_tile, defaults, dimensions};
use crate::algebra::Tensor;
use crate::diagnostic::{Error, Result, ensure};
use crate::kernel::ir::{Axis, BufferId, Kernel, Memory, Stmt};
use crate::partition::TiledCopy;

/// The keywords of `copy_kernel`.
#[derive(Clone, Debug, Default)]
pub struct CopyOptions {
    pub load: Option<TiledCopy>,
    pub store: Option<TiledCopy>,
    pub through: Option<Tensor>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CopyPlan {
    pub src: Array,
    pub dst: Array,
    pub load: TiledCopy,
    pub store: TiledCopy,
    pub through: Option<Array>,
    pub tile: Vec<i64>,
    pub threads: i64,
}

/// An error about the operand at `position` of `copy_kernel`.
fn blame(position: usize) -> impl Fn(Error) -> Error {
    move |error| error.blame(position)
}

impl Plan {
    /// An error blames an operand of `copy_kernel(src, dst, load, store, through)`.
    pub fn copy(src: &Tensor, dst: &Tensor, options: CopyOptions) -> Result<Self> {
        let (src, dst) = (
            Array::global("src", src).map_err(blame(0))?,
            Array::global("dst", dst).map_err(blame(1))?,
        );
        let fits = || {
            let (from, to) = (dimensions(&src.shape), dimensions(&dst.shape));
            ensure!(
                src.shape == dst.shape,
                "src is {from} but dst is {to}: a transpose keeps the shape and changes the strides"
            );
            dst.check_element(&src)?;
            dst.check_writable()
        };
        fits().map_err(blame(1))?;

        let CopyOptions { load, store, through } = with_defaults(&src, &dst, options)?;
        let through = through
            .map(|tile| Array::shared("through", &tile, &src))
            .transpose()
            .map_err(blame(4))?;
        let rank = src.shape.len();
        let tile = match (&through, load.as_ref().or(store.as_ref())) {
            (Some(through), _) => {
                let fits = through.shape.len() <= rank;
                ensure!(fits, "through has {} modes, but src has only {rank}", through.shape.len());
                common_tile(rank, &[&through.shape])
            }
            (None, copy) => common_tile(
                rank,
                &[&copy.map(TiledCopy::tile_shape).transpose()?.unwrap_or_default()],
            ),
        };
        check_tile(&tile)?;
        let threads =
            load.as_ref().or(store.as_ref()).map_or(Ok(defaults::THREADS), TiledCopy::threads)?;
        let side = |given: &Option<TiledCopy>, other: &Option<TiledCopy>, array: &Array| match (
            given.as_ref(),
            other.as_ref(),
            &through,
        ) {
            (Some(copy), ..) | (None, Some(copy), None) => Ok(copy.clone()),
            (None, _, through) => {
                // A transpose whose one side moves single elements is freed of conflicts only if the other does too.
                let along = |array: &Array| {
                    through.as_ref().map_or(Ok(1), |through| through.vector(array.order()[0]))
                };
                let lanes =
                    if other.is_some() { along(array)? } else { along(&src)?.min(along(&dst)?) };
                defaults::spread(array, &tile, lanes, threads)
            }
        };
        let given_first = usize::from(load.is_none());
        let (load, store) = (side(&load, &store, &src)?, side(&store, &load, &dst)?);
        let mut sides = [(&load, "load", 2), (&store, "store", 3)];
        sides.rotate_left(given_first);
        for (copy, name, position) in sides {
            atom_lanes(copy, &src)
                .and_then(|_| Share::of_copy(copy, &tile))
                .map_err(|error| error.within(name).blame(position))?;
        }
        let threads = load.threads()?.max(store.threads()?);
        Self::Copy(Box::new(CopyPlan { src, dst, load, store, through, tile, threads })).checked()
    }
}

/// Chooses a tiling where none is given, and a shared tile where two copies need one to meet in.
fn with_defaults(src: &Array, dst: &Array, mut options: CopyOptions) -> Result<CopyOptions> {
    match (&options.load, &options.store, &options.through) {
        (None, None, None) => {
            let (from, to) = (src.order()[0], dst.order()[0]);
            let block = [src.vector(from)?.min(8), dst.vector(to)?.min(8)];
            if from == to {
                options.load = Some(defaults::streaming(src, dst, defaults::THREADS, 4)?);
            } else if block.iter().all(|&lanes| lanes >= 4) {
                options.load = Some(defaults::transposing_blocks(src, dst, [8, 16], block)?);
            } else {
                options.through =
                    Some(defaults::padded_tile(src, &defaults::square_tile(src, dst), 1)?);
            }
        }
        (Some(load), Some(store), None) if (&load.tv, &load.tile) != (&store.tv, &store.tile) => {
            let tile = common_tile(src.shape.len(), &[&load.tile_shape()?, &store.tile_shape()?]);
            check_tile(&tile)?;
            options.through = Some(defaults::padded_tile(
                src,
                &tile,
                load.atom.values.min(src.scalar.max_lanes().into()),
            )?);
        }
        _ => {}
    }
    Ok(options)
}

/// One access of the copy: where, by which threads, and how wide.
struct Move<'p> {
    window: Window<'p>,
    share: Share,
    vector: Vector,
    atom_lanes: i64,
}

impl CopyPlan {
    pub(super) fn options(&self) -> CopyOptions {
        let through = self.through.as_ref().map(|through| through.tensor.clone());
        CopyOptions { load: Some(self.load.clone()), store: Some(self.store.clone()), through }
    }

    fn blocks(&self) -> Vec<Axis> {
        let counts =
            self.src.shape.iter().zip(&self.tile).map(|(extent, tile)| (extent - 1) / tile + 1);
        counts.enumerate().map(|(mode, count)| Axis::new(format!("tile{mode}"), count)).collect()
    }

    /// In order: each pair is a fetch into registers and a put from them.
    fn moves(&self) -> Result<Vec<Move<'_>>> {
        let starts = self
            .blocks()
            .into_iter()
            .zip(&self.tile)
            .map(|(axis, &tile)| axis.variable().times(&tile.into()));
        let origin: Vec<_> = starts.collect::<Result<_>>()?;
        let global = |array, id| Window {
            origin: origin.clone(),
            ..Window::new(array, BufferId(id), self.threads)
        };
        let mut places =
            vec![(global(&self.src, 0), &self.load), (global(&self.dst, 1), &self.store)];
        if let Some(through) = &self.through {
            let shared = Window::new(through, BufferId(2), self.threads);
            places.splice(1..1, [(shared.clone(), &self.load), (shared, &self.store)]);
        }
        (places.into_iter())
            .map(|(window, copy)| {
                let (share, atom_lanes) = (Share::of_copy(copy, &self.tile)?, copy.atom.values);
                Ok(Move { vector: window.vector(&share, atom_lanes)?, window, share, atom_lanes })
            })
            .collect()
    }

    pub(super) fn shared_tile(&self) -> Result<Option<SharedTile>> {
        let Some(through) = &self.through else { return Ok(None) };
        let moves = self.moves()?;
        let [store, load] =
            [&moves[1], &moves[2]].map(|step| step.share.thread_map(step.vector, through.scalar));
        Ok(Some(SharedTile {
            name: through.name.clone(),
            tensor: through.tensor.clone(),
            store: store?,
            load: load?,
        }))
    }

    pub(super) fn notes(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        for (step, verb) in self.moves()?.iter().zip(["read", "written"].iter().cycle()) {
            let (array, lanes) = (step.window.array, step.vector.lanes);
            if lanes < step.atom_lanes.min(array.scalar.max_lanes().into()) {
                let [bits, atom] =
                    [lanes, step.atom_lanes].map(|lanes| lanes * i64::from(array.scalar.bits()));
                notes.push(format!(
                    "{} is {verb} {bits} bits at a time, not the atom's {atom}: no more of a thread's values are adjacent and aligned there",
                    array.name
                ));
            }
        }
        Ok(notes)
    }

    /// The loops over workgroups, innermost first, and a thread's work.
    pub(super) fn lower(&self, kernel: &mut Kernel) -> Result<(Vec<Axis>, Vec<Stmt>)> {
        if let Some(through) = &self.through {
            kernel.declare(&through.name, Memory::Shared, through.scalar, through.len);
        }
        let mut body = Vec::new();
        for (pair, name) in self.moves()?.chunks(2).zip(["loaded", "staged"]) {
            let (from, to) = (&pair[0], &pair[1]);
            if !body.is_empty() {
                body.push(Stmt::Barrier);
            }
            let values =
                Fragment::new(kernel, name, self.src.scalar, &from.share.extents, from.vector.mode);
            let (fetch, put) = (
                from.window.fetch(&from.share, from.vector, &values)?,
                to.window.put(&to.share, to.vector, &values)?,
            );
            body.push(Stmt::Block(format!("read {}", from.window.array.name), vec![fetch]));
            body.push(Stmt::Block(format!("write {}", to.window.array.name), vec![put]));
        }
        let blocks = self.blocks();
        Ok((self.src.order().into_iter().map(|mode| blocks[mode].clone()).collect(), body))
    }
}
