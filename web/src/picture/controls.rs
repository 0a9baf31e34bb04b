//! The scene's own controls, the box for a typed selection, and the zoom buttons.

use leptos::html;
use leptos::prelude::*;
use tilescope_core::scene::{Control, Widget};
use web_sys::{Event, HtmlInputElement, KeyboardEvent};

use super::Stage;
use crate::browser::Timer;

/// How long each step shows while playing.
const BEAT_MS: u64 = 700;

#[component]
pub(super) fn Controls(stage: Stage) -> impl IntoView {
    let player = Player { stage, playing: RwSignal::new(None), timer: Timer::new() };
    // Values are left out, so that a control is not rebuilt under the user's hands.
    let controls = Memo::new(move |_| {
        let controls = stage.scene().map(|scene| scene.controls().to_vec()).unwrap_or_default();
        controls.into_iter().map(|control| Control { value: 0, ..control }).collect::<Vec<_>>()
    });
    Effect::watch(move || controls.track(), move |(), _, _| player.stop(), false);
    let all = move || {
        controls
            .get()
            .into_iter()
            .enumerate()
            .map(|(index, control)| widget(player, index, control))
            .collect_view()
    };
    view! { <div class="controls">{all}</div> }
}

#[component]
pub(super) fn Navigation(stage: Stage) -> impl IntoView {
    let zoom = move |factor: f64| move |_| stage.act(&|frame, view| frame.zoom(view, None, factor));
    let fitted = move || stage.state.view.read().zoom.is_empty();
    let fit = move |_| stage.act(&|_, view| view.zoom.clear());
    view! {
        <div class="navigation">
            <Find stage />
            <div class="stepper">
                <button aria-label="Zoom out" title="Zoom out" on:click=zoom(0.5)>"−"</button>
                <button aria-label="Zoom in" title="Zoom in" on:click=zoom(2.0)>"+"</button>
                <button disabled=fitted on:click=fit>"Fit"</button>
            </div>
        </div>
    }
}

/// Reads and sets controls by their place in the scene, and plays a stepper.
#[derive(Clone, Copy)]
struct Player {
    stage: Stage,
    playing: RwSignal<Option<usize>>,
    timer: Timer,
}

impl Player {
    fn control(self, index: usize) -> Option<Control> {
        self.stage.scene()?.controls().get(index).cloned()
    }

    fn value(self, index: usize) -> i64 {
        self.control(index).map_or(0, |control| control.value)
    }

    fn set(self, index: usize, value: i64) {
        if let Some(control) = untrack(|| self.control(index)) {
            self.stage.state.view.update(|view| control.set(view, value));
        }
    }

    fn stop(self) {
        self.timer.clear();
        self.playing.set(None);
    }

    /// Shows `step`, and then each one after it up to `last`.
    fn play(self, index: usize, step: i64, last: i64) {
        self.set(index, step);
        self.playing.set((step < last).then_some(index));
        if step < last {
            self.timer.set(BEAT_MS, move || self.play(index, step + 1, last));
        }
    }
}

fn widget(player: Player, index: usize, control: Control) -> AnyView {
    let Control { label, widget, range, step, .. } = control;
    let (first, last) = range.into_inner();
    let value = move || player.value(index).to_string();
    let change = move |event: Event| {
        player.stop();
        event_target_value(&event).parse().inspect(|&value| player.set(index, value)).ok();
    };
    if let Widget::Choice(options) = widget {
        let option = move |(at, text): (i64, String)| {
            view! { <option value=at.to_string() prop:selected=move || player.value(index) == at>{text}</option> }
        };
        let options = (0..).zip(options).map(option).collect_view();
        return view! { <label><span>{label.clone()}</span><select aria-label=label on:change=change>{options}</select></label> }.into_any();
    }
    let name =
        if widget == Widget::StandIn { format!("Stand-in for {label}") } else { label.clone() };
    let number = view! {
        <input
            type="number"
            aria-label=name.clone()
            min=first.to_string()
            max=last.to_string()
            step=step.to_string()
            style:width=move || format!("{}ch", value().len() + 5)
            prop:value=value
            on:change=move |event| {
                change(event.clone());
                // What was typed may have been brought into range without changing the value.
                event_target::<HtmlInputElement>(&event).set_value(&untrack(value));
            }
        />
    };
    if widget != Widget::Stepper {
        let class = if widget == Widget::StandIn { "stand-in" } else { "" };
        return view! { <label class=class><span>{name}</span>{number}</label> }.into_any();
    }
    let go = move |by: i64| {
        move |_| {
            player.stop();
            player.set(index, (untrack(|| player.value(index)) + by).rem_euclid(last + 1));
        }
    };
    let playing = move || player.playing.get() == Some(index);
    let toggle = move |_| match untrack(|| (playing(), player.value(index))) {
        (true, _) => player.stop(),
        (false, now) => player.play(index, if now == last { first } else { now + 1 }, last),
    };
    let noun = label.to_lowercase();
    let (previous, next) = (format!("Previous {noun}"), format!("Next {noun}"));
    let play = move || format!("{} {noun}s", if playing() { "Pause" } else { "Play" });
    view! {
        <div class="labelled">
            <span>{label}</span>
            <div class="stepper" title=format!("{first} to {last}")>
                <button aria-label=previous on:click=go(-1)>"‹"</button>
                {number}
                <button aria-label=next on:click=go(1)>"›"</button>
                <button class="play" class:playing=playing aria-label=play on:click=toggle />
            </div>
        </div>
    }
    .into_any()
}

#[component]
fn Find(stage: Stage) -> impl IntoView {
    let submit = move |event: KeyboardEvent| {
        let (text, Some(scene), "Enter") =
            (event_target_value(&event), stage.scene(), event.key().as_str())
        else {
            return;
        };
        stage.hovered.set(None);
        match scene.find(&text) {
            _ if text.trim().is_empty() => stage.act(&|_, view| view.selection = None),
            Ok(selection) => stage.act(&|frame, view| frame.select(view, selection.clone())),
            Err(error) => stage.state.notify(error.to_string()),
        }
    };
    let node = NodeRef::<html::Input>::new();
    Effect::new(move || {
        if stage.state.view.read().selection.is_none() {
            node.get_untracked().inspect(|input| input.set_value(""));
        }
    });
    view! {
        <input
            node_ref=node
            class="find"
            type="search"
            aria-label="Select a coordinate or thread"
            title="Type (3,4), A(21,11), T5, bank 4 or offset 40, and press Enter"
            placeholder="(3,4) or T5"
            spellcheck="false"
            on:keydown=submit
        />
    }
}
