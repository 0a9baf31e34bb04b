//! A kernel's main loop as a graph, and a model of its timing.

use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::compile::Program;
use super::design::Type;
use super::graph::Graph;
use super::number::Scalar;

/// How many of a kernel's tiles flow through its graph.
const TILES_PLAYED: i64 = 16;

/// The way of one operand to the unit that uses it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Buffer {
    pub operand: String,
    /// The shared memory of one stage; 0 where the operand goes straight to registers.
    pub bytes: i64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pipeline {
    pub buffers: Vec<Buffer>,
    /// What uses the tiles, and where its results go.
    pub consumer: String,
    pub result: String,
    /// How many tiles each buffer holds; at least 1.
    pub stages: i64,
    /// How many tiles one block works through.
    pub tiles: i64,
}

/// When each tile is loaded and when it is used.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Timeline {
    pub loads: Vec<Range<i64>>,
    pub computes: Vec<Range<i64>>,
}

impl Timeline {
    /// A load starts when its stage is free and takes `load`, however many are under way. Tiles are
    /// used in turn, each for `compute`, and that frees their stage.
    pub fn new(tiles: usize, stages: usize, load: i64, compute: i64) -> Self {
        let mut timeline = Self::default();
        for tile in 0..tiles {
            let done =
                |back: usize| tile.checked_sub(back).map_or(0, |tile| timeline.computes[tile].end);
            let (issued, ready) = (done(stages), done(1));
            let start = ready.max(issued + load);
            timeline.loads.push(issued..issued + load);
            timeline.computes.push(start..start + compute);
        }
        timeline
    }

    pub fn end(&self) -> i64 {
        self.computes.last().map_or(0, |last| last.end)
    }

    /// The fewest stages with which only the first load is waited for.
    pub fn stages_to_hide(load: i64, compute: i64) -> i64 {
        1 + (load + compute - 1) / compute
    }
}

impl Pipeline {
    /// The shared memory that one stage takes.
    pub fn stage_bytes(&self) -> i64 {
        self.buffers.iter().map(|buffer| buffer.bytes).sum()
    }

    /// A loader and a bounded channel for each operand, into one consumer. Tokens are tile numbers.
    pub fn into_graph(self, name: &str) -> Graph {
        let ty = Type::from(Scalar::Index);
        let tiles = (0..self.tiles.min(TILES_PLAYED)).map(|tile| ty.counting(tile)).collect();
        let inputs = vec![Some(tiles); self.buffers.len()];
        let mut graph = Graph { name: name.into(), inputs, outputs: 1, ..Graph::default() };
        let ports = self.buffers.iter().map(|buffer| &buffer.operand).chain([&self.result]);
        ports.for_each(|port| _ = graph.add_channel(port.clone(), ty.clone(), None));
        let mut staged = Vec::new();
        for (port, Buffer { operand, bytes }) in self.buffers.iter().enumerate() {
            let (place, capacity) =
                if *bytes > 0 { ("shared", self.stages) } else { ("registers", 1) };
            let channel = graph.add_channel(
                format!("{operand} in {place}"),
                ty.clone(),
                Some(capacity as usize),
            );
            graph.add_node(
                format!("load {operand}"),
                Rc::new(Program::relay(1)),
                &[port],
                &[channel],
            );
            staged.push(channel);
        }
        let consumer = Rc::new(Program::relay(staged.len()));
        graph.add_node(self.consumer.clone(), consumer, &staged, &[staged.len()]);
        Graph { pipeline: Some(self), ..graph.finish() }
    }
}
