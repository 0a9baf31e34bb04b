//! How the result of a composition, a complement, a divide or a product arises from its operands.
//!
//! In each step one index runs over the elements that the step is about, and every figure says
//! which of its own elements that is. Two cells are linked when one index picks both.

use crate::algebra::{self, Dim, Layout, Tensor, Tile, Tiler};
use crate::diagnostic::{Result, ensure};
use crate::partition::{Coord, coordinate_in, extents};

/// A layout that takes part in a step.
pub struct Figure {
    pub name: String,
    pub tensor: Tensor,
    /// From the step's index to the [code](Self::code) of an element of `tensor`.
    pub pick: Layout,
    sizes: Coord,
    /// As `sizes`, but with room for picks that run off the end of a mode.
    radices: Coord,
}

pub struct Step {
    pub sentence: String,
    pub figures: Vec<Figure>,
    /// The elements that the index runs over.
    pub size: i64,
    /// How many consecutive indices make one tile or copy; `size` if there is only one.
    pub group: i64,
}

impl Figure {
    /// `pick` gives the index of an element.
    fn new(name: impl Into<String>, tensor: impl Into<Tensor>, pick: Layout) -> Result<Self> {
        let tensor = tensor.into();
        let sizes = Coord::from_elem(tensor.layout.static_size()?, 1);
        Ok(Self { name: name.into(), tensor, pick, radices: sizes.clone(), sizes })
    }

    /// A figure whose elements are the step's, in order.
    fn whole(name: impl Into<String>, tensor: impl Into<Tensor>) -> Result<Self> {
        let tensor = tensor.into();
        let pick = line(tensor.layout.static_size()?, 1);
        Self::new(name, tensor, pick)
    }

    /// The first operand of `op`, which is picked from as the result does.
    fn operand(
        tensor: &Tensor,
        tiler: Tiler,
        op: fn(&Layout, Tiler) -> Result<Layout>,
    ) -> Result<Self> {
        let mut figure = Self::whole("A", tensor.clone())?;
        let mut positions = figure.pick.clone();
        if let Some(modes) = by_mode(tiler) {
            figure.sizes = extents(&tensor.layout)?;
            figure.radices = figure.sizes.clone();
            for (radix, mode) in figure.radices.iter_mut().zip(modes) {
                let reach =
                    mode.map_or(Ok(0), |mode| mode.cosize()?.require_static("the tiler"))?;
                *radix = radix.saturating_add(reach.saturating_mul(2));
            }
            let roomy = Layout::compact(&algebra::IntTuple::of(figure.radices.iter().copied()))?;
            let modes = roomy
                .leaves()
                .zip(&figure.sizes)
                .map(|(dim, &size)| Dim::new(size, dim.stride.clone()));
            positions = Layout::flat(modes);
        }
        Ok(Self { pick: op(&positions, tiler)?, ..figure })
    }

    /// The element that a code stands for, unless that is past the end.
    pub fn index(&self, code: i64) -> Option<i64> {
        recoded(code, &self.radices, &self.sizes)
    }

    /// What `pick` gives for an element.
    pub fn code(&self, index: i64) -> Option<i64> {
        recoded(index, &self.sizes, &self.radices)
    }
}

fn recoded(number: i64, from: &[i64], to: &[i64]) -> Option<i64> {
    let digits = coordinate_in(from, number);
    digits
        .iter()
        .zip(to)
        .rev()
        .try_fold(0, |sum, (at, &radix)| (0..radix).contains(at).then(|| sum * radix + at))
}

fn line(extent: i64, stride: i64) -> Layout {
    Layout::leaf(Dim::new(extent, stride))
}

/// Picks digit `which` of an index with these radices.
fn digit(radices: &[i64], which: usize) -> Layout {
    Layout::flat(
        radices.iter().enumerate().map(|(at, &radix)| Dim::new(radix, i64::from(at == which))),
    )
}

/// From an index in `((a0,a1..),(b0,b1..))` to the same element's in `((a0,b0),(a1,b1)..)`, or in `((b0,a0)..)`.
fn interleaving(firsts: &[i64], seconds: &[i64], swap: bool) -> Layout {
    let (mut halves, mut weight) = ([Vec::new(), Vec::new()], 1);
    for (&first, &second) in firsts.iter().zip(seconds) {
        halves[0].push(Dim::new(first, if swap { weight * second } else { weight }));
        halves[1].push(Dim::new(second, if swap { weight } else { weight * first }));
        weight *= first * second;
    }
    Layout::flat(halves.concat())
}

/// The layout for each mode, or `None` for a tiler that acts on the whole.
fn by_mode(tiler: Tiler) -> Option<Vec<Option<Layout>>> {
    match tiler {
        Tiler::Tile(tile) if tile.as_leaf().is_none() => {
            Some(tile.leaves().map(|mode| mode.to_layout()).collect())
        }
        _ => None,
    }
}

/// The steps of `result = op(a, b)`, all static; none for an op that has no derivation.
///
/// A layout operand is given as a tile that is a lone leaf. The last step has the operands beside the result.
pub fn derive(
    op: &str,
    a: &Tensor,
    b: Option<&Tile>,
    name: &str,
    result: &Tensor,
) -> Result<Vec<Step>> {
    ensure!(b.is_none_or(|tile| tile.depth() <= 1), "a nested tile has no derivation");
    let derivation = Derivation { op, a, name, result, size: result.layout.static_size()? };
    let whole = b.and_then(|tile| tile.as_leaf()?.to_layout());
    let tiler = whole.as_ref().map(Tiler::from).or(b.map(Tiler::from));
    match (op.rsplit('_').next(), tiler) {
        (Some("complement"), _) => Ok(vec![paving("A", &a.layout, name, &result.layout)?]),
        (Some("composition"), Some(tiler)) => derivation.composition(tiler),
        (Some("divide"), Some(tiler)) => derivation.divide(tiler),
        (Some("product"), Some(tiler)) => derivation.product(tiler),
        _ => Ok(Vec::new()),
    }
}

/// A layout, its complement, and the offsets that the copies of the first fill.
fn paving(name: &str, layout: &Layout, other: &str, starts: &Layout) -> Result<Step> {
    let both = Layout::list([layout.clone(), starts.clone()]);
    let (size, sizes) = (both.static_size()?, extents(&both)?);
    let span = both.cosize()?.require_static("the cosize")?;
    let figures = vec![
        Figure::new(name, layout.clone(), digit(&sizes, 0))?,
        Figure::new("offsets", line(span, 1), both)?,
        Figure::new(other, starts.clone(), digit(&sizes, 1))?,
    ];
    let copies = sizes[1];
    let sentence = format!(
        "the complement {starts} says where {copies} copies of {layout} start, so that they do not overlap"
    );
    Ok(Step { sentence, figures, size, group: sizes[0] })
}

struct Derivation<'a> {
    op: &'a str,
    a: &'a Tensor,
    name: &'a str,
    result: &'a Tensor,
    size: i64,
}

/// Each layout in a tiler, with its mode if it acts on only one.
fn tiler_modes(tiler: Tiler) -> Vec<(Option<usize>, Layout)> {
    match (tiler, by_mode(tiler)) {
        (Tiler::Layout(layout), _) => vec![(None, layout.clone())],
        (_, modes) => modes
            .into_iter()
            .flatten()
            .enumerate()
            .filter_map(|(at, mode)| Some((Some(at), mode?)))
            .collect(),
    }
}

fn named(letter: &str, mode: Option<usize>) -> String {
    mode.map_or(letter.into(), |mode| format!("{letter}{mode}"))
}

impl Derivation<'_> {
    fn mode(&self, mode: Option<usize>) -> Result<Layout> {
        mode.map_or(Ok(self.a.layout.clone()), |mode| self.a.layout.mode(mode))
    }

    fn composition(&self, tiler: Tiler) -> Result<Vec<Step>> {
        let sizes = extents(&self.result.layout)?;
        let operands = || -> Result<Vec<Figure>> {
            let mut figures =
                vec![Figure::operand(self.a, tiler, |a, b| algebra::composition(a, b))?];
            for (mode, b) in tiler_modes(tiler) {
                let pick = mode.map_or(line(self.size, 1), |mode| digit(&sizes, mode));
                figures.push(Figure::new(named("B", mode), b, pick)?);
            }
            Ok(figures)
        };
        let each = if by_mode(tiler).is_some() { ", mode by mode" } else { "" };
        let step =
            |sentence, figures| Step { sentence, figures, size: self.size, group: self.size };
        let mut all = operands()?;
        all.push(Figure::whole(self.name, self.result.clone())?);
        Ok(vec![
            step(
                format!("each value of B is an index into A{each}, with A's first mode fastest"),
                operands()?,
            ),
            step(
                format!(
                    "{}(c) = A(B(c)){each}: B picks elements of A, and gives them its own shape",
                    self.name
                ),
                all,
            ),
        ])
    }

    fn divide(&self, tiler: Tiler) -> Result<Vec<Step>> {
        let mut steps = Vec::new();
        let mut tiles = vec![1; self.a.layout.rank()];
        for (mode, b) in tiler_modes(tiler) {
            let (a, name) = (self.mode(mode)?, named("B", mode));
            let starts = algebra::complement(&b, Some(&a.size()?))?;
            let both = Layout::list([b.clone(), starts.clone()]);
            let (star, pair) = (format!("{name}*"), format!("({name},{name}*)"));
            let (size, sizes) = (both.static_size()?, extents(&both)?);
            tiles[mode.unwrap_or(0)] = sizes[0];
            let place = mode.map_or(String::new(), |mode| format!("in mode {mode}, "));
            let step = |sentence: String, figures| Step {
                sentence: place.clone() + &sentence,
                figures,
                size,
                group: sizes[0],
            };
            let first = paving(&name, &b, &star, &starts)?;
            steps.push(step(first.sentence, first.figures));
            let figures = vec![
                Figure::new(&name, b, digit(&sizes, 0))?,
                Figure::new(&star, starts, digit(&sizes, 1))?,
                Figure::whole(&pair, both.clone())?,
            ];
            steps.push(step(
                format!("concatenate: each column of {both} is one tile's indices"),
                figures,
            ));
            let composed = algebra::composition(&a, &both)?;
            let sentence = format!("compose: looking those indices up in {a} gives {composed}");
            let figures = vec![
                Figure::new(named("A", mode), a, both.clone())?,
                Figure::whole(&pair, both)?,
                Figure::whole("composed", composed)?,
            ];
            steps.push(step(sentence, figures));
        }
        // The index is that of the zipped form, which differs from the tiled and flat ones only in brackets.
        let group: i64 = tiles.iter().product();
        let mut figures =
            vec![Figure::operand(self.a, tiler, |a, b| algebra::zipped_divide(a, b))?];
        let radices: Vec<_> = tiles.iter().copied().chain([self.size / group]).collect();
        for (mode, b) in tiler_modes(tiler) {
            figures.push(Figure::new(named("B", mode), b, digit(&radices, mode.unwrap_or(0)))?);
        }
        figures.push(
            self.result_figure(&tiles, self.op.starts_with("logical") && by_mode(tiler).is_some())?,
        );
        let sentence =
            format!("B cuts A into {} tiles of {group}, each in its own hue", self.size / group);
        steps.push(Step { sentence, figures, size: self.size, group });
        Ok(steps)
    }

    fn product(&self, tiler: Tiler) -> Result<Vec<Step>> {
        let (modes, block) = (tiler_modes(tiler), &self.a.layout);
        let by_modes = by_mode(tiler).is_some();
        ensure!(
            !by_modes || modes.len() == block.rank(),
            "a product that skips modes has no derivation"
        );
        let group = block.static_size()?;
        let (mut steps, mut radices) = (Vec::new(), vec![group]);
        for (mode, b) in &modes {
            let (a, name) = (self.mode(*mode)?, named("A", *mode));
            let starts = algebra::product_starts(a.part(), b.part())?;
            steps.push(paving(&name, &a, &format!("{name}*"), &starts)?);
            let (placed, size) = (algebra::composition(&starts, b)?, b.static_size()?);
            let sentence =
                format!("compose: {b} picks among those starts and arranges them as {placed}");
            let figures = vec![
                Figure::new(format!("{name}*"), starts, b.clone())?,
                Figure::whole(named("B", *mode), b.clone())?,
                Figure::whole("starts", placed)?,
            ];
            steps.push(Step { sentence, figures, size, group: 1 });
            radices.push(size);
        }
        let mut figures = vec![Figure::new("A", self.a.clone(), digit(&radices, 0))?];
        for (at, (mode, b)) in modes.into_iter().enumerate() {
            figures.push(Figure::new(named("B", mode), b, digit(&radices, at + 1))?);
        }
        let paired = self.op.starts_with("blocked") || self.op.starts_with("raked");
        figures.push(self.result_figure(
            &extents(block)?,
            paired || self.op.starts_with("logical") && by_modes,
        )?);
        let sentence = format!("B arranges {} copies of A, each in its own hue", self.size / group);
        steps.push(Step { sentence, figures, size: self.size, group });
        Ok(steps)
    }

    /// The result; if `paired`, each of its modes joins one of `firsts` with the rest of that mode.
    fn result_figure(&self, firsts: &[i64], paired: bool) -> Result<Figure> {
        if !paired || self.result.layout.rank() < firsts.len().max(2) {
            return Figure::whole(self.name, self.result.clone());
        }
        let sizes = extents(&self.result.layout)?;
        let firsts: Vec<_> =
            (0..sizes.len()).map(|mode| firsts.get(mode).copied().unwrap_or(1)).collect();
        let seconds: Vec<_> = sizes.iter().zip(&firsts).map(|(size, first)| size / first).collect();
        Figure::new(
            self.name,
            self.result.clone(),
            interleaving(&firsts, &seconds, self.op.starts_with("raked")),
        )
    }
}
