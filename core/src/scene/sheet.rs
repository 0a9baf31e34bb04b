//! The words, panels and controls of a scene. A subject declares a control by asking for its value.

use std::ops::RangeInclusive;

use super::ViewState;
use super::palette::Ink;
use super::panel::Panel;

/// Whether a sentence is good news.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Good,
    Bad,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Widget {
    /// The value is an index into these.
    Choice(Vec<String>),
    Number,
    /// Previous, next and play.
    Stepper,
    /// A number that is drawn in place of a dynamic int.
    StandIn,
}

/// Something that the user can set. It changes the picture, never a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Control {
    pub key: String,
    pub label: String,
    pub widget: Widget,
    pub range: RangeInclusive<i64>,
    /// Values are multiples of this.
    pub step: i64,
    pub value: i64,
}

impl Control {
    pub fn set(&self, view: &mut ViewState, value: i64) {
        let values =
            if self.widget == Widget::StandIn { &mut view.stand_ins } else { &mut view.options };
        values.insert(self.key.clone(), self.nearest(value));
    }

    fn nearest(&self, value: i64) -> i64 {
        let (&low, &high) = (self.range.start(), self.range.end());
        (value.min(high) / self.step * self.step).max(low)
    }
}

/// How the panels other than strips share the window.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Arrangement {
    /// Side by side or stacked, whichever makes them larger.
    #[default]
    Flow,
    /// A, B and C of a matrix product: A to the left of C, and B above it.
    Product,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    view: ViewState,
    pub sentence: String,
    pub tone: Tone,
    pub notes: Vec<String>,
    pub controls: Vec<Control>,
    pub panels: Vec<Panel>,
    pub arrangement: Arrangement,
    /// Swatches, each a run of colours, and what they mean.
    pub legend: Vec<(Vec<Ink>, String)>,
}

impl Sheet {
    pub fn new(view: &ViewState) -> Self {
        Self { view: view.clone(), ..Self::default() }
    }

    /// Adds a panel and gives its index. A name that is taken gets a prime.
    pub fn add(&mut self, mut panel: Panel) -> usize {
        while self.panels.iter().any(|other| other.name == panel.name) {
            panel.name.push('\'');
        }
        self.panels.push(panel);
        self.panels.len() - 1
    }

    pub fn choice(&mut self, key: &str, label: &str, options: &[&str], default: usize) -> usize {
        let widget = Widget::Choice(options.iter().map(|&option| option.into()).collect());
        self.control(key, label, widget, 0..=options.len() as i64 - 1, 1, default as i64) as usize
    }

    pub fn number(
        &mut self,
        key: &str,
        label: &str,
        range: RangeInclusive<i64>,
        default: i64,
    ) -> i64 {
        self.control(key, label, Widget::Number, range, 1, default)
    }

    /// A multiple of `step`, from `step` itself up to `largest`.
    pub fn multiple(&mut self, key: &str, label: &str, step: i64, largest: i64) -> i64 {
        self.control(key, label, Widget::Number, step..=largest.max(step), step, step)
    }

    /// One of `count` steps, from 0.
    pub fn stepper(&mut self, key: &str, label: &str, count: i64, default: i64) -> i64 {
        self.control(key, label, Widget::Stepper, 0..=count - 1, 1, default)
    }

    /// The multiple of `step` to draw in place of a symbol.
    pub fn stand_in(
        &mut self,
        symbol: &str,
        label: &str,
        range: RangeInclusive<i64>,
        step: i64,
        default: i64,
    ) -> i64 {
        self.control(symbol, label, Widget::StandIn, range, step, default)
    }

    fn control(
        &mut self,
        key: &str,
        label: &str,
        widget: Widget,
        range: RangeInclusive<i64>,
        step: i64,
        default: i64,
    ) -> i64 {
        if let Some(known) =
            self.controls.iter().find(|control| control.key == key && control.widget == widget)
        {
            return known.value;
        }
        let values =
            if widget == Widget::StandIn { &self.view.stand_ins } else { &self.view.options };
        let wanted = values.get(key).copied().unwrap_or(default);
        let mut control =
            Control { key: key.into(), label: label.into(), widget, range, step, value: 0 };
        control.value = control.nearest(wanted);
        let value = control.value;
        // With one value to choose from there is nothing to set.
        if control.range.start() < control.range.end() {
            self.controls.push(control);
        }
        value
    }
}
