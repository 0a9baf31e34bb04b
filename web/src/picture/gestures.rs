//! Turns pointers, the wheel and keys into changes of the view.

use leptos::prelude::*;
use tilescope_core::scene::{Frame, Point, Selection};
use web_sys::{Element, KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};

use super::Stage;

/// How far a pointer may move and still make a click.
const SLACK: f64 = 4.0;

#[derive(Clone, Copy)]
struct Contact {
    id: i32,
    start: Point,
    at: Point,
    dragged: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Gestures {
    stage: Stage,
    contacts: StoredValue<Vec<Contact>>,
}

fn position(event: &MouseEvent) -> Point {
    let area = event_target::<Element>(event).get_bounding_client_rect();
    [f64::from(event.client_x()) - area.left(), f64::from(event.client_y()) - area.top()]
}

fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

impl Gestures {
    pub fn new(stage: Stage) -> Self {
        Self { stage, contacts: StoredValue::default() }
    }

    pub fn press(self, event: &PointerEvent) {
        if event.button() == 0 {
            _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
            let at = position(event);
            self.contacts.write_value().push(Contact {
                id: event.pointer_id(),
                start: at,
                at,
                dragged: false,
            });
        }
    }

    pub fn drag(self, event: &PointerEvent) {
        let (to, mut contacts) = (position(event), self.contacts.get_value());
        let Some(moved) = contacts.iter().position(|contact| contact.id == event.pointer_id())
        else {
            return self.hover(to);
        };
        let Contact { start, at, dragged, .. } = contacts[moved];
        if let [_, _] = contacts[..] {
            let other = contacts[1 - moved].at;
            let factor = distance(to, other).max(1.0) / distance(at, other).max(1.0);
            self.stage.act(&|frame, view| frame.zoom(view, Some(other), factor));
        } else if dragged || distance(start, to) > SLACK {
            self.stage.act(&|frame, view| frame.pan(view, start, [to[0] - at[0], to[1] - at[1]]));
        } else {
            return;
        }
        contacts[moved].at = to;
        contacts.iter_mut().for_each(|contact| contact.dragged = true);
        self.contacts.set_value(contacts);
    }

    /// A click selects, or clears the selection that it lands on.
    pub fn release(self, event: &PointerEvent) {
        let contact = self
            .contacts
            .read_value()
            .iter()
            .copied()
            .find(|contact| contact.id == event.pointer_id());
        self.contacts.write_value().retain(|contact| contact.id != event.pointer_id());
        if let Some(Contact { start, dragged: false, .. }) = contact {
            self.stage.act(&|frame, view| match frame.hit(start) {
                Some(hit) if view.selection.as_ref() != Some(&hit) => frame.select(view, hit),
                _ => view.selection = None,
            });
        }
    }

    pub fn cancel(self) {
        self.contacts.set_value(Vec::new());
    }

    fn hover(self, at: Point) {
        let hit = || -> Option<Selection> {
            Frame::new(&*self.stage.scene()?, &self.stage.state.view.get(), self.stage.window.get())
                .hit(at)
        };
        let hit = untrack(hit);
        if self.stage.hovered.get_untracked() != hit {
            self.stage.hovered.set(hit);
        }
    }

    pub fn wheel(self, event: &WheelEvent) {
        // A figure in another page leaves the wheel to that page.
        if self.stage.state.embedded && !event.ctrl_key() {
            return;
        }
        event.prevent_default();
        let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        let (at, across, down) = (position(event), event.delta_x() * unit, event.delta_y() * unit);
        if across.abs() > down.abs() {
            self.stage.act(&|frame, view| frame.pan(view, at, [-across, 0.0]));
        } else {
            // A pinch on a touchpad comes as small steps with Ctrl.
            let speed = if event.ctrl_key() && down.abs() < 50.0 { 0.012 } else { 0.003 };
            self.stage.act(&|frame, view| frame.zoom(view, Some(at), (-down * speed).exp()));
        }
        self.hover(at);
    }

    pub fn key(self, event: &KeyboardEvent) {
        if event.ctrl_key() != event.alt_key() || event.meta_key() {
            return;
        }
        let (stage, far) = (self.stage, if event.shift_key() { 8 } else { 1 });
        let step = |by: [i64; 2]| stage.act(&|frame, view| frame.step(view, by));
        match event.key().as_str() {
            "ArrowUp" => step([-far, 0]),
            "ArrowDown" => step([far, 0]),
            "ArrowLeft" => step([0, -far]),
            "ArrowRight" => step([0, far]),
            "PageUp" => step([i64::MIN, 0]),
            "PageDown" => step([i64::MAX, 0]),
            "Home" => step([0, i64::MIN]),
            "End" => step([0, i64::MAX]),
            key @ ("[" | "]") => stage.act(&|frame, view| frame.next_panel(view, key == "]")),
            "+" | "=" => stage.act(&|frame, view| frame.zoom(view, None, 1.5)),
            "-" => stage.act(&|frame, view| frame.zoom(view, None, 1.0 / 1.5)),
            "0" => stage.act(&|_, view| view.zoom.clear()),
            "Escape" => stage.act(&|_, view| view.selection = None),
            _ => return,
        }
        event.prevent_default();
        stage.hovered.set(None);
    }
}
