//! Shares a window among panels.
//!
//! Panels sit in a table. Titles and axes keep their size and stay in sight; only the cells scale.
//! A magnified panel first takes the room that is free, and then scrolls inside it.

use super::Zoom;
use super::geometry::{Point, Rect, both};
use super::panel::{ADVANCE, Kind, LabelSize, Panel};
use super::sheet::{Arrangement, Sheet};

pub(super) const TITLE: f64 = 21.0;
pub(super) const TIER: f64 = 14.0;
pub(super) const TICK_FONT: f64 = 10.0;
pub(super) const LEGEND: f64 = 24.0;
const GAP: Point = [22.0, 12.0];
const MARGIN: f64 = 10.0;
/// The largest cell that zooming reaches.
const CLOSEST: f64 = 96.0;

/// Where a panel's cells are.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Placed {
    /// The visible cells, in pixels.
    pub rect: Rect,
    /// The size of one cell.
    pub cell: Point,
    /// The column and row at the corner of `rect`.
    pub origin: Point,
    /// The width that the title may take.
    pub title_room: f64,
    /// The magnification past which cells are needlessly large.
    pub closest: f64,
}

impl Placed {
    pub fn pixel(&self, point: Point) -> Point {
        both(|d| self.rect.at[d] + (point[d] - self.origin[d]) * self.cell[d])
    }

    pub fn pixels(&self, area: Rect) -> Rect {
        Rect { at: self.pixel(area.at), size: both(|d| area.size[d] * self.cell[d]) }
    }

    pub fn point(&self, pixel: Point) -> Point {
        both(|d| self.origin[d] + (pixel[d] - self.rect.at[d]) / self.cell[d])
    }

    /// The columns or rows of which any part is visible.
    pub fn visible(&self, panel: &Panel, d: usize) -> std::ops::Range<i64> {
        let extent = panel.axes[d].extent;
        let first = ((self.origin[d] + 1e-6) as i64).clamp(0, extent - 1);
        first..((self.point(self.rect.end())[d] - 1e-6).ceil() as i64).clamp(first + 1, extent)
    }
}

/// The room to the left of a panel's cells and above them.
pub(super) fn gutter(panel: &Panel) -> Point {
    let [columns, rows] = &panel.axes;
    let first =
        rows.tiers.first().map_or(0.0, |tier| tier.characters() as f64 * ADVANCE * TICK_FONT + 6.0);
    let turned = rows.tiers.len().saturating_sub(1) + usize::from(!rows.title.is_empty());
    [(first + turned as f64 * TIER).ceil(), TITLE + columns.tiers.len() as f64 * TIER]
}

/// The choices that fix every cell's size before zooming.
#[derive(Clone, Copy)]
struct Fit {
    scale: f64,
    /// A cell's width over its height.
    stretch: f64,
    columns: usize,
}

pub(super) struct Arranger<'a> {
    sheet: &'a Sheet,
    /// The indices of the panels in the table.
    table: Vec<usize>,
    /// For each panel, the longest side in its group.
    sides: Vec<f64>,
    /// For each panel, its cell's height at scale 1.
    units: Vec<f64>,
    /// The height of a cell when there is room to spare.
    largest: f64,
    /// Device pixels to a pixel.
    density: f64,
}

impl<'a> Arranger<'a> {
    pub fn new(sheet: &'a Sheet, density: f64) -> Self {
        let table: Vec<_> =
            (0..sheet.panels.len()).filter(|&i| sheet.panels[i].kind != Kind::Strip).collect();
        let side = |panel: &Panel| {
            let peers = sheet
                .panels
                .iter()
                .filter(|peer| peer.group == panel.group && peer.kind == panel.kind);
            peers.map(|peer| peer.extent(0).max(peer.extent(1))).fold(16.0, f64::max)
        };
        let sides: Vec<_> = sheet.panels.iter().map(side).collect();
        // A larger group gets smaller cells, so that it does not crowd a small one out.
        let unit = |(panel, side): (&Panel, &f64)| {
            (32.0 / side).powf(0.75) * if panel.kind == Kind::Diagram { 0.5 } else { 1.0 }
        };
        let units = sheet.panels.iter().zip(&sides).map(unit).collect();
        Self { sheet, table, sides, units, largest: 46.0, density }
    }

    /// Places every panel in `window`, and gives the rectangle that they and the legend fill.
    pub fn fit(&self, window: Rect, zooms: &[Zoom]) -> (Vec<Placed>, Rect) {
        self.place(window, zooms, &|room| self.best_fit(room))
    }

    /// As [`Self::fit`], taking whatever room the fullest labels need.
    pub fn spread(mut self) -> (Vec<Placed>, Rect) {
        let labels = self.table.iter().filter_map(|&index| self.sheet.panels[index].labels.last());
        let room = |label: &LabelSize| {
            [label.characters as f64 * 6.6 + 4.0, label.lines as f64 * 12.5 + 4.0]
        };
        let cell = labels
            .map(room)
            .fold([22.0_f64; 2], |cell, room| both(|d| cell[d].max(room[d].ceil())));
        self.largest = cell[1];
        let fit = |columns| Fit { scale: 1e18, stretch: (cell[0] / cell[1]).max(1.0), columns };
        let size =
            |fit, d| self.tracks(fit, &[], d).iter().chain(&self.gutters(fit, d)).sum::<f64>();
        let oblong = |&fit: &Fit| (size(fit, 0) / size(fit, 1) / 1.6).ln().abs();
        let fit = (1..=self.table.len())
            .map(fit)
            .min_by(|a, b| oblong(a).total_cmp(&oblong(b)))
            .unwrap_or(fit(1));
        self.place(
            Rect::new(0.0, 0.0, size(fit, 0).max(900.0) + 2.0 * MARGIN, size(fit, 1) + 4000.0),
            &[],
            &|_| fit,
        )
    }

    fn place(
        &self,
        window: Rect,
        zooms: &[Zoom],
        fit: &dyn Fn(Point) -> Fit,
    ) -> (Vec<Placed>, Rect) {
        let window = window.grown(-MARGIN);
        let mut placed = vec![Placed::default(); self.sheet.panels.len()];
        let strips =
            || self.sheet.panels.iter().enumerate().filter(|(_, panel)| panel.kind == Kind::Strip);
        let share = window.size[1] * if self.table.is_empty() { 0.8 } else { 0.24 };
        // A strip of a few rows keeps its height, and a tall one is squeezed.
        let row_height = |panel: &Panel| {
            let natural = panel.labels.first().map_or(1, |label| label.lines) as f64 * 11.0 + 7.0;
            natural.min((share / panel.extent(1)).max(54.0 / panel.extent(1)))
        };
        let legend = if self.sheet.legend.is_empty() { 0.0 } else { LEGEND };
        let strip_height = |panel| GAP[1] + gutter(panel)[1] + row_height(panel) * panel.extent(1);
        let below = legend + strips().map(|(_, panel)| strip_height(panel)).sum::<f64>();
        let room = [window.size[0].max(40.0), (window.size[1] - below).max(40.0)];

        let fit = fit(room);
        let tracks = both(|d| {
            let fitted = self.tracks(fit, &[], d);
            share_out(
                fitted,
                &self.tracks(fit, zooms, d),
                room[d] - self.gutters(fit, d).iter().sum::<f64>(),
            )
        });
        let gutters = both(|d| self.gutters(fit, d));
        let span = |d: usize, count: usize| {
            tracks[d][..count].iter().chain(&gutters[d][..count]).sum::<f64>()
        };
        let size = both(|d| span(d, tracks[d].len()));
        let corner =
            [window.center()[0] - size[0] / 2.0, window.at[1] + (room[1] - size[1]).max(0.0) * 0.4];
        for (position, &index) in self.table.iter().enumerate() {
            let (panel, slot) = (&self.sheet.panels[index], self.slot(fit, position));
            let cell = self.cell(index, fit, zooms);
            let at = both(|d| (corner[d] + span(d, slot[d]) + gutters[d][slot[d]]).round());
            let size = both(|d| tracks[d][slot[d]].min(cell[d] * panel.extent(d)).max(1.0));
            let origin = both(|d| {
                let center = zoom_of(zooms, panel.group).center[panel.links[d]];
                let shown = size[d] / cell[d];
                (center * panel.extent(d) - shown / 2.0).min(panel.extent(d) - shown).max(0.0)
            });
            let last = slot[0] + 1 == tracks[0].len();
            let title_room =
                if last { window.end()[0] - at[0] } else { tracks[0][slot[0]] + GAP[0] / 2.0 };
            let closest =
                if panel.kind == Kind::Diagram { 3.0 } else { CLOSEST } / self.height(index, fit);
            placed[index] = Placed { rect: Rect { at, size }, cell, origin, title_room, closest };
        }

        let (mut bottom, mut width) = (corner[1] + size[1], size[0]);
        let indent = self.table.first().map_or(0.0, |_| gutters[0][0]);
        for (index, panel) in strips() {
            // A strip lines up with the panels above it, unless it needs more room than they take.
            let least =
                panel.labels.first().map_or(24.0, |label| label.characters as f64 * 6.6 + 3.0);
            let least = if panel.wide { least.max(21.0) } else { least };
            let most = if panel.wide { 110.0 } else { least * 1.7 };
            let wanted =
                (size[0] - indent).min(panel.extent(0) * most).max(panel.extent(0) * least);
            let across = wanted.min(room[0] - indent);
            let x = (window.center()[0] + (indent - across.max(size[0] - indent)) / 2.0).round();
            let y = (bottom + GAP[1] + gutter(panel)[1]).round();
            let row_height = row_height(panel);
            let rect = Rect::new(x, y, across, row_height * panel.extent(1));
            let cell = [across / panel.extent(0), row_height];
            placed[index] = Placed {
                rect,
                cell,
                origin: [0.0; 2],
                title_room: window.end()[0] - x,
                closest: 1.0,
            };
            (bottom, width) = (rect.end()[1], width.max(across + indent));
        }
        let used = Rect::new(
            window.center()[0] - width / 2.0,
            corner[1],
            width,
            bottom + legend - corner[1],
        );
        (placed, used.grown(MARGIN))
    }

    /// The arrangement with the fullest labels; among equals, the one with the squarest cells.
    fn best_fit(&self, room: Point) -> Fit {
        let panels = || self.table.iter().map(|&index| (index, &self.sheet.panels[index]));
        let wide = panels().any(|(_, panel)| panel.wide);
        let mut best = (f64::MIN, Fit { scale: 1.0, stretch: 1.0, columns: 1 });
        for stretch in [1.0, 1.25, 1.5, 1.75, 2.0, 2.5] {
            for columns in (1..=self.table.len()).rev() {
                let fit = self.largest_fit(Fit { scale: 1.0, stretch, columns }, room);
                let mut score = if wide { 0.6 * stretch.ln() } else { -0.2 * stretch.ln() }
                    * self.table.len() as f64;
                for (index, panel) in panels() {
                    let detail =
                        panel.label_for(self.cell(index, fit, &[])).map(|(detail, _)| detail);
                    score += self.height(index, fit).ln()
                        + detail.map_or(0.0, |detail| 0.7 + 0.3 * detail as f64);
                }
                if score > best.0 + 0.01 {
                    best = (score, fit);
                }
            }
        }
        best.1
    }

    fn largest_fit(&self, mut fit: Fit, room: Point) -> Fit {
        let free = both(|d| room[d] - self.gutters(fit, d).iter().sum::<f64>());
        let (mut low, mut high) = (1e-6_f64, 1e4_f64);
        for _ in 0..16 {
            fit.scale = (low * high).sqrt();
            let fits = (0..2).all(|d| self.tracks(fit, &[], d).iter().sum::<f64>() <= free[d]);
            *(if fits { &mut low } else { &mut high }) = fit.scale;
        }
        Fit { scale: low, ..fit }
    }

    fn slot(&self, fit: Fit, position: usize) -> [usize; 2] {
        match self.sheet.arrangement {
            Arrangement::Product => [[0, 1], [1, 0], [1, 1]][position % 3],
            Arrangement::Flow => [position % fit.columns, position / fit.columns],
        }
    }

    /// The most that any panel asks of each column or row of the table.
    fn per_track(&self, fit: Fit, d: usize, ask: &dyn Fn(usize, &Panel) -> f64) -> Vec<f64> {
        let mut tracks = Vec::new();
        for (position, &index) in self.table.iter().enumerate() {
            let track = self.slot(fit, position)[d];
            tracks.resize(tracks.len().max(track + 1), 0.0);
            tracks[track] = ask(index, &self.sheet.panels[index]).max(tracks[track]);
        }
        tracks
    }

    fn gutters(&self, fit: Fit, d: usize) -> Vec<f64> {
        let mut gutters = self.per_track(fit, d, &|_, panel| gutter(panel)[d]);
        gutters.iter_mut().skip(1).for_each(|gutter| *gutter += GAP[d]);
        gutters
    }

    fn tracks(&self, fit: Fit, zooms: &[Zoom], d: usize) -> Vec<f64> {
        self.per_track(fit, d, &|index, panel| {
            let title = if d == 0 {
                (9.0 * panel.name.len() as f64 + 6.7 * panel.caption.len() as f64).min(220.0)
            } else {
                0.0
            };
            (self.cell(index, fit, zooms)[d] * panel.extent(d)).max(title.min(8.0 * fit.scale))
        })
    }

    fn height(&self, index: usize, fit: Fit) -> f64 {
        let largest =
            if self.sheet.panels[index].kind == Kind::Diagram { 1.0 } else { self.largest };
        (fit.scale * self.units[index]).min(largest)
    }

    fn cell(&self, index: usize, fit: Fit, zooms: &[Zoom]) -> Point {
        let panel = &self.sheet.panels[index];
        let (height, scale) = (self.height(index, fit), zoom_of(zooms, panel.group).scale);
        if panel.kind == Kind::Diagram {
            return [height * scale; 2];
        }
        both(|d| {
            let size = if d == 0 { height * fit.stretch } else { height };
            // Whole device pixels make even cells.
            let even = if size * self.density < 7.0 {
                size
            } else {
                (size * self.density).floor() / self.density
            };
            // A long, thin grid keeps some thickness.
            let thin = self.sides[index] > 4.0 * panel.extent(d);
            let least = if thin { (128.0 / panel.extent(d)).min(17.0) } else { 0.0 };
            (even * scale.min((CLOSEST / height).max(1.0))).max(least)
        })
    }
}

/// A group's zoom, with whatever a link may hold brought into range.
pub(super) fn zoom_of(zooms: &[Zoom], group: usize) -> Zoom {
    let zoom = zooms.iter().find(|zoom| zoom.group == group);
    let center = zoom.map_or([0.5; 3], |zoom| zoom.center.map(|fraction| fraction.clamp(0.0, 1.0)));
    Zoom { group, scale: zoom.map_or(1.0, |zoom| zoom.scale.clamp(1.0, 1e18)), center }
}

/// Grows each track from `fitted` toward `wanted`, sharing what is left of `room` equally.
fn share_out(mut fitted: Vec<f64>, wanted: &[f64], room: f64) -> Vec<f64> {
    for _ in 0..fitted.len() {
        let hungry = fitted.iter().zip(wanted).filter(|(has, wants)| has < wants).count();
        let share = (room - fitted.iter().sum::<f64>()).max(0.0) / hungry.max(1) as f64;
        fitted
            .iter_mut()
            .zip(wanted)
            .for_each(|(has, wants)| *has = wants.min(*has + share).max(*has));
    }
    fitted
}
