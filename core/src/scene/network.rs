//! Places the boxes and arrows of a directed graph in layers, from the top down.

use layout::core::base::Orientation;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point as Place;
use layout::core::style::StyleAttr;
use layout::std_shapes::shapes::{Arrow, Element, ShapeKind};
use layout::topo::layout::VisualGraph;

use super::geometry::{Point, Rect};

const MARGIN: f64 = 8.0;
/// The library leaves more room between layers than short arrows need.
const SQUEEZE: f64 = 0.62;

pub(super) struct Network {
    pub boxes: Vec<Rect>,
    pub arrows: Vec<Vec<Point>>,
    pub size: Point,
}

/// Keeps the course of each arrow that the library draws.
struct Courses(Vec<Vec<Place>>);

impl Network {
    pub fn new(sizes: &[Point], edges: &[[usize; 2]]) -> Self {
        let (mut graph, mut courses) =
            (VisualGraph::new(Orientation::TopToBottom), Courses(Vec::new()));
        let add = |&[width, height]: &Point| {
            let (shape, size) = (ShapeKind::new_box(""), Place::new(width, height / SQUEEZE));
            graph.add_node(Element::create(
                shape,
                StyleAttr::simple(),
                Orientation::LeftToRight,
                size,
            ))
        };
        let handles: Vec<_> = sizes.iter().map(add).collect();
        edges
            .iter()
            .for_each(|&[from, to]| graph.add_edge(Arrow::simple(""), handles[from], handles[to]));
        if !handles.is_empty() {
            graph.do_it(false, false, false, &mut courses);
        }

        let corners: Vec<_> = handles.iter().map(|&handle| graph.pos(handle).bbox(false)).collect();
        let all =
            || corners.iter().flat_map(|&(a, b)| [a, b]).chain(courses.0.iter().flatten().copied());
        let origin = all()
            .fold(Place::splat(f64::MAX), |low, at| Place::new(low.x.min(at.x), low.y.min(at.y)));
        let point = |at: Place| [at.x - origin.x + MARGIN, (at.y - origin.y) * SQUEEZE + MARGIN];
        let area = |(&(corner, _), size): (&(Place, Place), &Point)| {
            let [x, y] = point(corner);
            Rect::new(x, y, size[0], size[1])
        };
        Self {
            boxes: corners.iter().zip(sizes).map(area).collect(),
            arrows: courses
                .0
                .iter()
                .map(|course| course.iter().copied().map(point).collect())
                .collect(),
            size: all()
                .map(point)
                .fold([1.0; 2], |[x, y], at| [x.max(at[0] + MARGIN), y.max(at[1] + MARGIN)]),
        }
    }
}

impl RenderBackend for Courses {
    /// The first pair is the start and a control point, each other a control point and an end.
    fn draw_arrow(
        &mut self,
        path: &[(Place, Place)],
        _: bool,
        head: (bool, bool),
        _: &StyleAttr,
        _: Option<String>,
        _: &str,
    ) {
        let ends =
            path.iter().enumerate().map(|(index, pair)| if index == 0 { pair.0 } else { pair.1 });
        self.0.push(if head.0 { ends.rev().collect() } else { ends.collect() });
    }

    fn draw_rect(
        &mut self,
        _: Place,
        _: Place,
        _: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
    }

    fn draw_line(&mut self, _: Place, _: Place, _: &StyleAttr, _: Option<String>) {}

    fn draw_circle(&mut self, _: Place, _: Place, _: &StyleAttr, _: Option<String>) {}

    fn draw_text(&mut self, _: Place, _: &str, _: &StyleAttr) {}

    fn create_clip(&mut self, _: Place, _: Place, _: usize) -> ClipHandle {
        0
    }
}
