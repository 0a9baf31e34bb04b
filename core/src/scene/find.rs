//! Reads a typed selection, such as `(21,11)`, `A(21,11)`, `T53`, `bank 4` or `offset 40`.

use super::panel::Kind;
use super::subject::Spot;
use super::words::{by, place};
use super::{Scene, Selection};
use crate::diagnostic::{Result, bail, error};

impl Scene {
    /// What `text` names. A bare number is a thread if the picture has threads, and else an index.
    pub fn find(&self, text: &str) -> Result<Selection> {
        let unread =
            || error!("type a coordinate such as (3,4), a thread such as T5, bank 4 or offset 40");
        let text = text.trim();
        let panels =
            || self.sheet.panels.iter().enumerate().filter(|(_, panel)| panel.kind == Kind::Grid);
        let after = |name: &str| {
            Some(text.strip_prefix(name)?.trim_start()).filter(|rest| rest.starts_with(['(', '[']))
        };
        let named = panels().find_map(|(index, panel)| Some((index, after(&panel.name)?)));
        let (word, rest) = match named {
            Some((_, rest)) => ("", rest),
            None => text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len())),
        };
        let numbers = rest.split([',', ' ', '(', ')', '[', ']']).filter(|part| !part.is_empty());
        let numbers: Vec<i64> =
            numbers.map(str::parse).collect::<Result<_, _>>().map_err(|_| unread())?;
        let has_threads =
            !self.describe(Spot::Thread(0)).facts.is_empty() && !rest.contains(['(', '[']);
        let (spot, what) = match (word.to_lowercase().as_str(), &numbers[..]) {
            ("t" | "thread" | "lane", &[thread]) => {
                (Some(Spot::Thread(thread)), format!("thread {thread}"))
            }
            ("", &[thread]) if has_threads => {
                (Some(Spot::Thread(thread)), format!("thread {thread}"))
            }
            ("bank", &[bank]) => (Some(Spot::Bank(bank)), format!("bank {bank}")),
            ("offset", &[offset]) => (self.subject.find_offset(offset), format!("offset {offset}")),
            ("", [_, ..]) => {
                // With no name, a coordinate is in the last grid, which is the result.
                let (index, panel) = match named {
                    Some((index, _)) => (index, &self.sheet.panels[index]),
                    None => {
                        panels().next_back().ok_or_else(|| error!("this picture has no cells"))?
                    }
                };
                let fold = panel.fold.as_ref().ok_or_else(unread)?;
                let cell = if let [index] = numbers[..] {
                    fold.cell_at(index)
                } else {
                    fold.cell(&numbers)
                };
                let Some(cell) = cell else {
                    bail!(
                        "{} is outside {}, which is {}",
                        place(&numbers),
                        panel.name,
                        by(fold.sizes())
                    );
                };
                (Some(Spot::Cell(index, cell)), place(&numbers))
            }
            _ => return Err(unread()),
        };
        let selection =
            spot.map(|spot| self.selection(spot)).filter(|found| self.spot(Some(found)).is_some());
        selection.ok_or_else(|| error!("this picture has no {what}"))
    }
}
