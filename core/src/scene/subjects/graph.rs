//! A dataflow graph, played step by step with each channel's fill.

use super::timeline::Model;
use crate::dataflow::{Event, Graph, Run};
use crate::diagnostic::{Result, ensure};
use crate::scene::geometry::{Point, Rect};
use crate::scene::network::Network;
use crate::scene::palette::Ink;
use crate::scene::panel::{Block, Paint, Panel, Shape};
use crate::scene::sheet::{Sheet, Tone};
use crate::scene::subject::{Answer, Focus, Spot, Subject};
use crate::scene::words::{counted, joined};

/// The most nodes and channels that are drawn.
const MAX_BOXES: usize = 120;
/// How far a run goes between a keystroke and its picture.
const STEPS: u64 = 50_000;
/// The most places of a channel that are drawn one by one.
const SLOTS: usize = 8;
const CHARACTER: f64 = 8.6;

/// The nodes are the first items, and the links follow.
struct Played {
    graph: Graph,
    network: Network,
    /// The tokens in each link at the step that is shown.
    fills: Vec<usize>,
    ended: Vec<bool>,
    /// Whether the run is over at this step, so that a node which has not ended is stuck.
    over: bool,
    current: Option<Event>,
    model: Option<Model>,
}

pub(super) fn graph(sheet: &mut Sheet, given: &Graph) -> Result<Box<dyn Subject>> {
    let boxes = given.nodes.len() + given.links.len();
    ensure!(boxes <= MAX_BOXES, "a picture holds {MAX_BOXES} nodes and channels, not {boxes}");
    let graph = given.with_samples();
    let mut run = Run::new(&graph, STEPS)?;
    let mut fills: Vec<_> = (0..graph.links.len()).map(|link| run.fill(link)).collect();
    let outcome = run.complete(STEPS);

    let count = run.events.len();
    let default = if graph.pipeline.is_some() { 0 } else { count };
    let step = sheet.stepper("step", "Step", count as i64 + 1, default as i64) as usize;
    let mut ended = vec![false; graph.nodes.len()];
    for event in &run.events[..step] {
        ended[event.node] |= event.channel.is_none();
        event.fills.iter().for_each(|&(link, fill)| fills[link] = fill);
    }
    let outputs =
        joined(run.outputs().map(|(name, tokens)| format!("{name} = {}", brief(&tokens))), ", ");
    (sheet.sentence, sheet.tone) = match &outcome {
        Ok(()) => (format!("{} finishes: {outputs}", graph.name), Tone::Good),
        Err(error) => (error.message.clone(), Tone::Bad),
    };
    if let Some(port) = given.inputs.iter().position(Option::is_none) {
        let name = graph.channels[port].bare_name();
        sheet.notes.push(format!(
            "These are sample inputs. A comment such as `// input {name} = [..]` sets a port's own."
        ));
    }
    let current = step.checked_sub(1).map(|last| run.events[last].clone());
    let caption = match &current {
        Some(event) => {
            format!("step {step} of {count}: {} {}", graph.nodes[event.node].name, event.text)
        }
        None => "before the first step".into(),
    };
    let over = step == count && run.is_recorded();
    let network = arrange(&graph);
    sheet.add(Panel::diagram("Graph", network.size[0], network.size[1]).caption(caption));
    let model = graph.pipeline.as_ref().map(|pipeline| Model::new(sheet, pipeline));
    Ok(Box::new(Played { graph, network, fills, ended, over, current, model }))
}

fn brief(text: &str) -> String {
    text.get(..60).map_or(text.into(), |start| format!("{start}.."))
}

fn arrange(graph: &Graph) -> Network {
    let size = |name: &str, least: usize, height| {
        [name.chars().count().clamp(least, 32) as f64 * CHARACTER + 20.0, height]
    };
    let nodes = graph.nodes.iter().map(|node| size(&node.name, 8, 36.0));
    let links = graph.links.iter().map(|link| size(&graph.channels[link.channel].name, 11, 44.0));
    let mut edges = Vec::new();
    for (item, link) in (graph.nodes.len()..).zip(&graph.links) {
        edges.extend(graph.channels[link.channel].writer.map(|writer| [writer, item]));
        edges.extend(link.reader.map(|reader| [item, reader]));
    }
    Network::new(&nodes.chain(links).collect::<Vec<Point>>(), &edges)
}

impl Played {
    fn node_state(&self, node: usize) -> &'static str {
        match (self.ended[node], self.over) {
            (true, _) => "has ended",
            (false, true) => "is stuck",
            (false, false) => "is running",
        }
    }

    /// A channel's name over its places, or over a count where it has too many.
    fn link(&self, link: usize, area: Rect, spot: Spot, shapes: &mut Vec<Shape>) {
        let index = self.graph.links[link].channel;
        let (channel, fill) = (&self.graph.channels[index], self.fills[link]);
        let used = self.current.as_ref().is_some_and(|event| event.channel == Some(index));
        shapes.push(
            Block::new(area, Ink::Empty)
                .border(Some(if used { Ink::Accent } else { Ink::Rule }))
                .spot(spot)
                .into(),
        );
        let ([middle, _], [_, bottom]) = (area.center(), area.end());
        shapes.push(Shape::Text {
            at: [middle, bottom - 32.0],
            text: channel.name.clone(),
            ink: Ink::Text,
        });
        match channel.capacity {
            Some(capacity @ ..=SLOTS) => shapes.extend((0..capacity).map(|slot| {
                let left = middle + 13.0 * (slot as f64 - capacity as f64 / 2.0) + 1.0;
                let ink = if slot < fill { Ink::Accent } else { Ink::Paper };
                Shape::from(
                    Block::new(Rect::new(left, bottom - 18.0, 11.0, 11.0), ink)
                        .border(Some(Ink::Muted))
                        .spot(spot),
                )
            })),
            _ => shapes.push(Shape::Text {
                at: [middle, bottom - 13.0],
                text: self.fill(link),
                ink: Ink::Muted,
            }),
        }
    }

    fn fill(&self, link: usize) -> String {
        match self.graph.channels[self.graph.links[link].channel].capacity {
            Some(capacity) => format!("{} of {capacity}", self.fills[link]),
            None => counted(self.fills[link] as i64, "token"),
        }
    }
}

impl Subject for Played {
    fn shapes(&self, panel: usize, _: Focus) -> Vec<Shape> {
        if let Some(model) = self.model.as_ref().filter(|_| panel > 0) {
            return model.shapes(self.network.boxes.len());
        }
        let arrow = |points: &Vec<Point>| Shape::Arrow { points: points.clone(), ink: Ink::Muted };
        let mut shapes: Vec<_> = self.network.arrows.iter().map(arrow).collect();
        for (item, &area) in self.network.boxes.iter().enumerate() {
            let Some(node) = self.graph.nodes.get(item) else {
                self.link(item - self.graph.nodes.len(), area, Spot::Item(item), &mut shapes);
                continue;
            };
            let paint = Paint::from(Ink::category(item as i64)).faded(self.ended[item]);
            shapes.push(Block::new(area, paint).label(&node.name).spot(Spot::Item(item)).into());
            if self.over && !self.ended[item] {
                shapes.push(Shape::Outline { area, ink: Ink::Bad, heavy: true });
            } else if self.current.as_ref().is_some_and(|event| event.node == item) {
                shapes.push(Shape::Outline { area, ink: Ink::Text, heavy: true });
            }
        }
        shapes
    }

    fn describe(&self, spot: Spot, answer: &mut Answer) {
        let (Spot::Item(item), Graph { nodes, links, channels, .. }) = (spot, &self.graph) else {
            return;
        };
        if let Some(node) = nodes.get(item) {
            answer.say(&node.name, self.node_state(item));
            answer.say(
                "reads",
                joined(node.inputs.iter().map(|&link| &channels[links[link].channel].name), ", "),
            );
            answer.say(
                "writes",
                joined(node.outputs.iter().map(|&channel| &channels[channel].name), ", "),
            );
        } else if let Some(link) = links.get(item - nodes.len()) {
            let channel = &channels[link.channel];
            let end = |node: Option<usize>| node.map_or("outside", |node| &nodes[node].name);
            answer.say(&channel.name, &channel.ty);
            answer.say("holds", self.fill(item - nodes.len()));
            answer.say("from", end(channel.writer));
            answer.say("to", end(link.reader));
        } else if let Some(model) = &self.model {
            model.describe(item - self.network.boxes.len(), answer);
        }
    }
}
