//! Runs a graph as a Kahn network.
//!
//! A pull waits while its FIFO is empty and fails once the writer has ended too; a push waits while
//! its FIFO is full, and is discarded once the reader has ended. Neither depends on timing, so the
//! outputs are the same under every schedule.

use std::collections::VecDeque;
use std::ops::Range;

use super::arith;
use super::compile::Instruction;
use super::design::Type;
use super::graph::Graph;
use super::number::Token;
use crate::diagnostic::{Error, Result, ensure, error};

/// The most steps in a full run. An instruction takes a step for each element that it handles.
pub const MAX_STEPS: u64 = 20_000_000;
/// The most FIFOs in a run: one for each element of each link.
const MAX_FIFOS: usize = 1 << 20;
/// How many events a run remembers.
const MAX_EVENTS: usize = 2000;

/// A move that shows from outside a node.
#[derive(Clone, Debug)]
pub struct Event {
    pub node: usize,
    /// What happened, as a sentence without its subject.
    pub text: String,
    /// The channel that it used; `None` where the node ended.
    pub channel: Option<usize>,
    /// The new fill of each link that changed.
    pub fills: Vec<(usize, usize)>,
}

/// Why a node cannot move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Wait {
    pub node: usize,
    pub link: usize,
    pub pushing: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Finished,
    /// No node can move, and these have not ended.
    Stuck(Vec<Wait>),
    /// The step limit, or an instruction that cannot be run.
    Failed(Error),
}

#[derive(Clone)]
struct State {
    next: usize,
    registers: Vec<Token>,
    /// How many elements the waiting instruction has moved already.
    moved: usize,
    ended: bool,
}

enum Move {
    Silent,
    Visible,
    Waits(Wait),
}

#[derive(Clone)]
pub struct Run<'g> {
    pub graph: &'g Graph,
    /// Each channel's capacity, which starts as the graph's.
    pub capacities: Vec<Option<usize>>,
    /// The first events.
    pub events: Vec<Event>,
    states: Vec<State>,
    /// For each link, a FIFO for each element.
    fifos: Vec<Vec<VecDeque<i64>>>,
    pub(super) steps: u64,
    limit: u64,
}

impl<'g> Run<'g> {
    /// A run that has not begun, with the inputs preloaded and closed. It may take `limit` steps.
    pub fn new(graph: &'g Graph, limit: u64) -> Result<Self> {
        let elements = graph.links.iter().map(|link| graph.channels[link.channel].ty.elements());
        ensure!(
            elements.clone().sum::<usize>() <= MAX_FIFOS,
            "a run has at most {MAX_FIFOS} FIFOs"
        );
        let mut fifos: Vec<_> = elements.map(|count| vec![VecDeque::new(); count]).collect();
        for (tokens, port) in graph.inputs.iter().zip(&graph.channels) {
            let missing = || error!("the input port `{}` has no tokens", port.bare_name());
            for token in tokens.as_ref().ok_or_else(missing)? {
                for &link in &port.links {
                    fifos[link]
                        .iter_mut()
                        .zip(token)
                        .for_each(|(fifo, &number)| fifo.push_back(number));
                }
            }
        }
        let state = |registers| State {
            next: 0,
            registers: vec![Token::new(); registers],
            moved: 0,
            ended: false,
        };
        let states = graph.nodes.iter().map(|node| state(node.program.registers)).collect();
        let capacities = graph.channels.iter().map(|channel| channel.capacity).collect();
        Ok(Self { graph, capacities, events: Vec::new(), states, fifos, steps: 0, limit })
    }

    /// Runs with the nodes taking turns.
    pub fn finish(&mut self) -> Outcome {
        let mut turn = 0;
        self.finish_with(|count| {
            turn += 1;
            (turn - 1) % count
        })
    }

    /// Runs with `schedule` naming, among so many nodes, the one to try next.
    pub fn finish_with(&mut self, mut schedule: impl FnMut(usize) -> usize) -> Outcome {
        let count = self.states.len();
        // Nodes that were found unable to move since the last move.
        let (mut idle, mut waits) = (rustc_hash::FxHashSet::default(), Vec::new());
        while idle.len() < count {
            let node = schedule(count);
            match self.turn(node) {
                Err(error) => return Outcome::Failed(error),
                Ok(Move::Visible) => (idle, waits) = Default::default(),
                Ok(Move::Waits(wait)) if idle.insert(node) => waits.push(wait),
                Ok(_) => _ = idle.insert(node),
            }
        }
        waits.sort_by_key(|wait| wait.node);
        if waits.is_empty() { Outcome::Finished } else { Outcome::Stuck(waits) }
    }

    /// Runs a node up to its next move that others can see. Silent means that it has ended.
    fn turn(&mut self, node: usize) -> Result<Move> {
        let graph = self.graph;
        self.steps += 1;
        while !self.states[node].ended {
            ensure!(
                self.steps <= self.limit,
                "the run was stopped at the limit of {} steps; a loop that pulls nothing never ends",
                self.limit
            );
            let Some((instruction, span)) =
                graph.nodes[node].program.instructions.get(self.states[node].next)
            else {
                self.states[node].ended = true;
                self.record(node, None, || "ends".into());
                return Ok(Move::Visible);
            };
            let before = self.states[node].moved;
            let within = |error: Error| error.within(&graph.nodes[node].name).at(*span);
            match self.execute(node, instruction).map_err(within)? {
                Move::Silent => self.steps += 1,
                Move::Waits(_) if self.states[node].moved > before => return Ok(Move::Visible),
                other => return Ok(other),
            }
        }
        Ok(Move::Silent)
    }

    fn execute(&mut self, node: usize, instruction: &Instruction) -> Result<Move> {
        let state = &mut self.states[node];
        let (into, token) = match instruction {
            Instruction::Pull { into, port, indices, closed } => {
                return self.pull(node, *into, *port, indices, *closed);
            }
            Instruction::Push { from, port, indices } => {
                return self.push(node, *from, *port, indices);
            }
            Instruction::Fail(error) => return Err(error.clone()),
            Instruction::Jump(target) => {
                state.next = *target;
                return Ok(Move::Silent);
            }
            Instruction::Constant { into, token } => (into, token.clone()),
            Instruction::Extract { into, from, ty, indices } => {
                let element = state.registers[*from].get(state.elements(ty, Some(indices))?);
                (into, element.ok_or_else(|| error!("the operand is not of type {ty}"))?.into())
            }
            Instruction::Arith { into, name, predicate, types: [from, to], operands } => {
                let operands = operands.iter().map(|&register| &state.registers[register]);
                let count = operands.clone().map(Token::len).max().unwrap_or(0);
                // Only a select's condition is ever shorter than the rest.
                let element = |at: usize| {
                    let numbers: Token =
                        operands.clone().filter_map(|t| t.get(at).or(t.first()).copied()).collect();
                    arith::apply(name, predicate, *from, *to, &numbers)
                };
                (into, (0..count).map(element).collect::<Result<_>>()?)
            }
        };
        self.steps += token.len() as u64;
        state.registers[*into] = token;
        state.next += 1;
        Ok(Move::Silent)
    }

    fn pull(
        &mut self,
        node: usize,
        into: usize,
        port: usize,
        indices: &Option<Vec<usize>>,
        closed: usize,
    ) -> Result<Move> {
        let (graph, link) = (self.graph, self.graph.nodes[node].inputs[port]);
        let index = graph.links[link].channel;
        let channel = &graph.channels[index];
        let is_closed =
            channel.writer.map_or(index < graph.inputs.len(), |writer| self.states[writer].ended);
        let state = &mut self.states[node];
        let elements = state.elements(&channel.ty, indices.as_ref())?;
        state.registers[into].truncate(state.moved);
        for fifo in &mut self.fifos[link][elements][state.moved..] {
            match fifo.pop_front() {
                Some(number) => state.registers[into].push(number),
                None if is_closed => {
                    (state.next, state.moved) = (closed, 0);
                    return Ok(Move::Silent);
                }
                None => return Ok(Move::Waits(Wait { node, link, pushing: false })),
            }
            (state.moved, self.steps) = (state.moved + 1, self.steps + 1);
        }
        self.moved(node, index, into, ["pulls", "from"])
    }

    fn push(
        &mut self,
        node: usize,
        from: usize,
        port: usize,
        indices: &Option<Vec<usize>>,
    ) -> Result<Move> {
        let (graph, index) = (self.graph, self.graph.nodes[node].outputs[port]);
        let channel = &graph.channels[index];
        let elements = self.states[node].elements(&channel.ty, indices.as_ref())?;
        let count = elements.len();
        ensure!(
            self.states[node].registers[from].len() == count,
            "the value does not fit {}",
            channel.name
        );
        for at in self.states[node].moved..channel.links.len() * count {
            let link = channel.links[at / count];
            if !graph.links[link].reader.is_some_and(|reader| self.states[reader].ended) {
                let fifo = &mut self.fifos[link][elements.start + at % count];
                if self.capacities[index].is_some_and(|capacity| fifo.len() >= capacity) {
                    return Ok(Move::Waits(Wait { node, link, pushing: true }));
                }
                fifo.push_back(self.states[node].registers[from][at % count]);
            }
            (self.states[node].moved, self.steps) = (at + 1, self.steps + 1);
        }
        self.moved(node, index, from, ["pushes", "to"])
    }

    /// Completes a pull or a push of the token in `register`.
    fn moved(
        &mut self,
        node: usize,
        channel: usize,
        register: usize,
        [verb, way]: [&str; 2],
    ) -> Result<Move> {
        let (state, used) = (&mut self.states[node], &self.graph.channels[channel]);
        (state.next, state.moved) = (state.next + 1, 0);
        let shown: Token = state.registers[register].iter().take(9).copied().collect();
        self.record(node, Some(channel), || {
            let token = match shown.len() {
                1 => used.ty.element().show(&shown),
                9 => format!("a {} token", used.ty),
                _ => used.ty.show(&shown),
            };
            format!("{verb} {token} {way} {}", used.name)
        });
        Ok(Move::Visible)
    }

    fn record(&mut self, node: usize, channel: Option<usize>, text: impl FnOnce() -> String) {
        if self.events.len() < MAX_EVENTS {
            let links = channel.iter().flat_map(|&channel| &self.graph.channels[channel].links);
            let fills = links.map(|&link| (link, self.fill(link))).collect();
            self.events.push(Event { node, text: text(), channel, fills });
        }
    }

    /// Whether `events` holds the whole run.
    pub fn is_recorded(&self) -> bool {
        self.events.len() < MAX_EVENTS && !self.is_cut_short()
    }

    /// Whether it was stopped at its limit.
    pub fn is_cut_short(&self) -> bool {
        self.steps > self.limit
    }

    /// The tokens in the fullest FIFO of a link.
    pub fn fill(&self, link: usize) -> usize {
        self.fifos[link].iter().map(VecDeque::len).max().unwrap_or(0)
    }

    /// Each output port's name, and the whole tokens that it has received as a JSON list.
    pub fn outputs(&self) -> impl Iterator<Item = (&'g str, String)> {
        self.graph.output_ports().iter().map(|port| {
            let fifos = &self.fifos[port.links[0]];
            let whole = fifos.iter().map(VecDeque::len).min().unwrap_or(0);
            let token =
                |at: usize| port.ty.show(&fifos.iter().map(|fifo| fifo[at]).collect::<Token>());
            (
                port.bare_name(),
                format!("[{}]", (0..whole).map(token).collect::<Vec<_>>().join(", ")),
            )
        })
    }
}

impl State {
    /// The row-major positions that an access touches: one at `indices`, or all.
    fn elements(&self, ty: &Type, indices: Option<&Vec<usize>>) -> Result<Range<usize>> {
        let Some(indices) = indices else { return Ok(0..ty.elements()) };
        let mut flat = 0;
        for (&register, &extent) in indices.iter().zip(&ty.shape) {
            let index = self.registers[register].first().copied().unwrap_or(-1);
            ensure!((0..extent as i64).contains(&index), "the index {index} is outside {ty}");
            flat = flat * extent + index as usize;
        }
        Ok(flat..flat + 1)
    }
}
