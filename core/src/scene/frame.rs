//! A scene in a window: what is under the pointer, and how gestures and keys change the view.

use serde::{Deserialize, Serialize};

use super::arrange::{Arranger, Placed, zoom_of};
use super::geometry::{Point, Rect, both};
use super::panel::{Kind, Shape};
use super::subject::{Focus, Spot};
use super::{Scene, Selection, ViewState};

/// The size of a canvas in CSS pixels, and the device pixels to each.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Window {
    pub width: f64,
    pub height: f64,
    pub density: f64,
}

/// A scene laid out for one window and one view.
pub struct Frame<'a> {
    pub(super) scene: &'a Scene,
    pub(super) placed: Vec<Placed>,
    /// The part of the window that the picture fills.
    pub(super) used: Rect,
    pub(super) selected: Option<Spot>,
    window: Window,
}

impl<'a> Frame<'a> {
    pub fn new(scene: &'a Scene, view: &ViewState, window: Window) -> Self {
        let area = Rect::new(0.0, 0.0, window.width, window.height);
        let (placed, used) = Arranger::new(&scene.sheet, window.density).fit(area, &view.zoom);
        Self { scene, placed, used, selected: scene.spot(view.selection.as_ref()), window }
    }

    /// All of a scene, with cells large enough for their fullest labels.
    pub(super) fn whole(scene: &'a Scene, view: &ViewState) -> Self {
        let (placed, used) = Arranger::new(&scene.sheet, 1.0).spread();
        let window = Window { width: used.end()[0], height: used.end()[1], density: 1.0 };
        Self { scene, placed, used, selected: scene.spot(view.selection.as_ref()), window }
    }

    /// What is drawn at a pixel.
    pub fn hit(&self, pixel: Point) -> Option<Selection> {
        let index = self.placed.iter().position(|placed| placed.rect.contains(pixel))?;
        let point = self.placed[index].point(pixel);
        let block = self.targets(index).into_iter().rev().find(|(area, _)| area.contains(point));
        let cell = Spot::Cell(index, [point[1] as i64, point[0] as i64]);
        let selection = self.scene.selection(block.map_or(cell, |(_, spot)| spot));
        self.scene.spot(Some(&selection)).map(|_| selection)
    }

    /// The pixel in the middle of a selection, if that is in sight.
    pub fn locate(&self, selection: &Selection) -> Option<Point> {
        let (index, area) = self.area_of(self.scene.spot(Some(selection))?)?;
        Some(self.placed[index].pixel(area.center()))
            .filter(|&pixel| self.placed[index].rect.contains(pixel))
    }

    /// Magnifies about a pixel, or else about the selection.
    pub fn zoom(&self, view: &mut ViewState, about: Option<Point>, factor: f64) {
        let selected = || self.locate(view.selection.as_ref()?);
        let about = about.or_else(selected).unwrap_or_else(|| self.used.center());
        let Some(index) = self.nearest_panel(about) else { return };
        let Placed { rect, closest, .. } = self.placed[index];
        let pixel = both(|d| about[d].clamp(rect.at[d], rect.end()[d]));
        let mut zoom = zoom_of(&view.zoom, self.scene.sheet.panels[index].group);
        zoom.scale = (zoom.scale * factor).min(closest);
        view.zoom.retain(|other| other.group != zoom.group);
        if zoom.scale > 1.0 {
            view.zoom.push(zoom);
            Frame::new(self.scene, view, self.window).pin(
                view,
                index,
                self.placed[index].point(pixel),
                pixel,
            );
        }
    }

    /// Drags the panel at `from` by some pixels.
    pub fn pan(&self, view: &mut ViewState, from: Point, by: Point) {
        if let Some(index) = self.nearest_panel(from) {
            self.pin(view, index, self.placed[index].point(from), both(|d| from[d] + by[d]));
        }
    }

    /// Selects something, and scrolls to it if it is out of sight.
    pub fn select(&self, view: &mut ViewState, selection: Selection) {
        let spot = self.scene.spot(Some(&selection));
        for (key, value) in spot.map(|spot| self.scene.subject.follow(spot)).unwrap_or_default() {
            view.options.insert(key.into(), value);
        }
        if let Some((index, area)) = spot.and_then(|spot| self.area_of(spot)) {
            let placed = &self.placed[index];
            let (shown, rect) = (placed.pixels(area), placed.rect);
            let inside = both(|d| shown.at[d].min(rect.end()[d] - shown.size[d]).max(rect.at[d]));
            self.pin(view, index, area.at, inside);
        }
        view.selection = Some(selection);
    }

    /// Moves the selection by rows and columns, stopping at the edge. With none, selects the first thing in sight.
    pub fn step(&self, view: &mut ViewState, by: [i64; 2]) {
        let forward = by[0].saturating_add(by[1]).signum();
        let next = match self.selected {
            None => return self.next_panel(view, true),
            Some(Spot::Cell(index, cell)) => {
                let last = |d: usize| self.scene.sheet.panels[index].axes[1 - d].extent - 1;
                Spot::Cell(index, both(|d| cell[d].saturating_add(by[d]).clamp(0, last(d))))
            }
            Some(Spot::Thread(thread)) => Spot::Thread(thread + forward),
            Some(Spot::Bank(bank)) => Spot::Bank(bank + forward),
            Some(Spot::Item(item)) => Spot::Item(item.saturating_add_signed(forward as isize)),
        };
        let next = self.scene.selection(next);
        if self.scene.spot(Some(&next)).is_some() {
            self.select(view, next);
        }
    }

    /// Selects the first thing in sight in the next or previous panel.
    pub fn next_panel(&self, view: &mut ViewState, forward: bool) {
        let count = self.placed.len();
        if count == 0 {
            return;
        }
        let current =
            self.selected.and_then(|spot| self.area_of(spot)).map_or(count - 1, |(index, _)| index);
        let first = (1..=count).find_map(|distance| {
            let index = (current + if forward { distance } else { count - distance }) % count;
            let panel = &self.scene.sheet.panels[index];
            if panel.kind == Kind::Grid {
                return Some(Spot::Cell(
                    index,
                    both(|d| self.placed[index].visible(panel, 1 - d).start),
                ));
            }
            self.targets(index)
                .into_iter()
                .map(|(_, spot)| spot)
                .find(|spot| !matches!(spot, Spot::Cell(..)))
        });
        if let Some(first) = first {
            self.select(view, self.scene.selection(first));
        }
    }

    /// Scrolls a magnified panel so that one of its points is at a pixel.
    fn pin(&self, view: &mut ViewState, index: usize, point: Point, pixel: Point) {
        let (panel, placed) = (&self.scene.sheet.panels[index], &self.placed[index]);
        let Some(zoom) = view.zoom.iter_mut().find(|zoom| zoom.group == panel.group) else {
            return;
        };
        for d in 0..2 {
            let center = point[d] + (placed.rect.center()[d] - pixel[d]) / placed.cell[d];
            let half = placed.rect.size[d] / placed.cell[d] / 2.0;
            zoom.center[panel.links[d]] =
                center.min(panel.extent(d) - half).max(half) / panel.extent(d);
        }
    }

    fn nearest_panel(&self, pixel: Point) -> Option<usize> {
        let distance = |index: usize| -> f64 {
            let rect = self.placed[index].rect;
            (0..2).map(|d| (rect.at[d] - pixel[d]).max(pixel[d] - rect.end()[d]).max(0.0)).sum()
        };
        let zoomable = (0..self.placed.len())
            .filter(|&index| self.scene.sheet.panels[index].kind != Kind::Strip);
        zoomable.min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
    }

    /// The boxes of a panel that can be pointed at.
    fn targets(&self, index: usize) -> Vec<(Rect, Spot)> {
        let shapes =
            self.scene.subject.shapes(index, Focus { selected: self.selected, hovered: None });
        let target = |shape| {
            if let Shape::Block(block) = shape { Some((block.area, block.spot?)) } else { None }
        };
        shapes.into_iter().filter_map(target).collect()
    }

    fn area_of(&self, spot: Spot) -> Option<(usize, Rect)> {
        if let Spot::Cell(index, [row, column]) = spot {
            return Some((index, Rect::cells(row, column, 1, 1)));
        }
        let within = |index| {
            self.targets(index).into_iter().find(|target| target.1 == spot).map(|t| (index, t.0))
        };
        (0..self.placed.len()).find_map(within)
    }
}
