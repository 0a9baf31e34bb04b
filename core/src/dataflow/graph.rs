//! A design with its regions inlined: nodes, and the channels between them.

use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::compile::Program;
use super::design::{Definition, Design, Kind, Role, Type};
use super::number::Token;
use super::pipeline::Pipeline;
use crate::diagnostic::{Result, budget, ensure, error, nearest};

/// The most nodes and channels together, once regions are inlined.
const MAX_PARTS: usize = 10_000;
const MAX_EMBEDDING_DEPTH: usize = 32;
/// How many tokens stand in for an input that nobody gave.
const SAMPLE_TOKENS: i64 = 4;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Node {
    pub name: String,
    /// A link for each input port.
    pub inputs: Vec<usize>,
    /// A channel for each output port.
    pub outputs: Vec<usize>,
    pub(super) program: Rc<Program>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Channel {
    pub name: String,
    pub ty: Type,
    /// The depth of each element's FIFO; `None` is unbounded.
    pub capacity: Option<usize>,
    pub writer: Option<usize>,
    /// Its copies: one for each reader, or one that nobody reads.
    pub links: Vec<usize>,
}

/// One reader's copy of a channel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Link {
    pub channel: usize,
    pub reader: Option<usize>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Graph {
    pub name: String,
    pub nodes: Vec<Node>,
    /// The graph's input ports come first, and then its output ports.
    pub channels: Vec<Channel>,
    pub links: Vec<Link>,
    /// The tokens for each input port, where they are known.
    pub inputs: Vec<Option<Vec<Token>>>,
    pub outputs: usize,
    /// Whether this is what its module runs.
    pub is_root: bool,
    /// The kernel's side of it, if it was made from one.
    pub pipeline: Option<Pipeline>,
}

struct Flattener<'a> {
    design: &'a Design,
    programs: FxHashMap<&'a str, Rc<Program>>,
    /// How often each name has been given, to a node or a channel.
    names: FxHashMap<String, usize>,
    graph: Graph,
}

impl Graph {
    /// `top` of a verified design. Each embedding gets channels of its own.
    pub fn flatten(design: &Design, top: &Definition) -> Result<Self> {
        let (inputs, outputs) = (vec![None; top.inputs.len()], top.outputs.len());
        let graph = Self { name: top.name.clone(), inputs, outputs, ..Self::default() };
        let mut flattener = Flattener {
            design,
            programs: FxHashMap::default(),
            names: FxHashMap::default(),
            graph,
        };
        let ports: Vec<_> =
            top.ports().map(|port| flattener.channel(&port.name, &port.ty, None)).collect();
        flattener.inline(top, &ports, 0)?;
        Ok(flattener.graph.finish())
    }

    pub(super) fn add_channel(&mut self, name: String, ty: Type, capacity: Option<usize>) -> usize {
        self.channels.push(Channel { name, ty, capacity, writer: None, links: Vec::new() });
        self.channels.len() - 1
    }

    fn add_link(&mut self, channel: usize, reader: Option<usize>) -> usize {
        self.channels[channel].links.push(self.links.len());
        self.links.push(Link { channel, reader });
        self.links.len() - 1
    }

    pub(super) fn add_node(
        &mut self,
        name: String,
        program: Rc<Program>,
        reads: &[usize],
        writes: &[usize],
    ) {
        let node = Some(self.nodes.len());
        let inputs = reads.iter().map(|&channel| self.add_link(channel, node)).collect();
        writes.iter().for_each(|&channel| self.channels[channel].writer = node);
        self.nodes.push(Node { name, inputs, outputs: writes.into(), program });
    }

    /// Gives a link to each channel that nobody reads.
    pub(super) fn finish(mut self) -> Self {
        for channel in 0..self.channels.len() {
            if self.channels[channel].links.is_empty() {
                self.add_link(channel, None);
            }
        }
        self
    }

    pub fn input_ports(&self) -> &[Channel] {
        &self.channels[..self.inputs.len()]
    }

    pub fn output_ports(&self) -> &[Channel] {
        &self.channels[self.inputs.len()..][..self.outputs]
    }

    /// Preloads the input port `name`, with or without its `%`, from a JSON list of tokens.
    pub fn feed(&mut self, name: &str, json: &str) -> Result<()> {
        let name = name.trim().trim_start_matches('%');
        let names = self.input_ports().iter().map(Channel::bare_name);
        let port = names.clone().position(|port| port == name).ok_or_else(|| {
            let hint = match nearest(name, names.clone()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("it has [{}]", names.clone().collect::<Vec<_>>().join(", ")),
            };
            error!("{} has no input port `{name}`; {hint}", self.name)
        })?;
        let list: Vec<serde_json::Value> = serde_json::from_str(json)
            .map_err(|why| error!("the input `{name}` is not a JSON list: {why}"))?;
        let tokens =
            list.iter().map(|token| self.channels[port].ty.token(token)).collect::<Result<_>>();
        self.inputs[port] =
            Some(tokens.map_err(|error| error.within(format_args!("input `{name}`")))?);
        Ok(())
    }

    /// With a few counting tokens at each input that has none.
    #[must_use]
    pub fn with_samples(&self) -> Self {
        let mut graph = self.clone();
        for (tokens, port) in graph.inputs.iter_mut().zip(&self.channels) {
            let token = |index| port.ty.counting(1 + index * port.ty.elements() as i64);
            tokens.get_or_insert_with(|| (0..SAMPLE_TOKENS).map(token).collect());
        }
        graph
    }
}

impl Channel {
    /// Its name without the `%`.
    pub fn bare_name(&self) -> &str {
        self.name.trim_start_matches('%')
    }
}

impl<'a> Flattener<'a> {
    fn unique(&mut self, name: &str) -> String {
        let count = self.names.entry(name.into()).or_default();
        *count += 1;
        if *count == 1 { name.into() } else { format!("{name}.{count}") }
    }

    fn channel(&mut self, name: &str, ty: &Type, capacity: Option<usize>) -> usize {
        let name = self.unique(name);
        self.graph.add_channel(name, ty.clone(), capacity)
    }

    /// Adds `definition` with these channels at its ports, inputs first.
    fn inline(&mut self, definition: &'a Definition, ports: &[usize], depth: usize) -> Result<()> {
        budget::spend(
            100 + 20 * (definition.statements().len() + self.design.definitions.len()) as u64,
        )?;
        let parts = self.graph.nodes.len() + self.graph.channels.len();
        ensure!(parts < MAX_PARTS, "a graph has at most {MAX_PARTS} nodes and channels");
        ensure!(depth <= MAX_EMBEDDING_DEPTH, "regions embed at most {MAX_EMBEDDING_DEPTH} deep");
        if definition.role != Role::Region {
            let program = self
                .programs
                .entry(&definition.name)
                .or_insert_with(|| Program::new(definition).into());
            let (program, (reads, writes)) =
                (program.clone(), ports.split_at(definition.inputs.len()));
            let name = self.unique(&definition.name);
            self.graph.add_node(name, program, reads, writes);
            return Ok(());
        }
        let mut ends: FxHashMap<&str, usize> =
            definition.ports().map(|port| &*port.name).zip(ports.iter().copied()).collect();
        for statement in definition.statements() {
            if let (Kind::Channel { capacity, ty }, [write, read]) =
                (&statement.kind, &statement.results[..])
            {
                let capacity = usize::try_from(*capacity).ok().filter(|&capacity| capacity > 0);
                let channel = self.channel(shared_name(write, read), ty, capacity);
                ends.extend([(&**write, channel), (&**read, channel)]);
            }
        }
        for statement in definition.statements() {
            if let Kind::Instance { callee, inputs, outputs } = &statement.kind
                && let Some(callee) = self.design.find(callee)
            {
                let ports: Vec<_> =
                    inputs.iter().chain(outputs).map(|port| ends[&*port.name]).collect();
                self.inline(callee, &ports, depth + 1)?;
            }
        }
        Ok(())
    }
}

/// What the names of a channel's ends share: `%data` for `%data_w` and `%data_r`.
fn shared_name<'a>(write: &'a str, read: &str) -> &'a str {
    let stem = |name: &str| name.rfind(['_', '#', '.']).filter(|&end| end > 1);
    stem(write)
        .filter(|&end| read.get(..=end) == write.get(..=end))
        .map_or(write, |end| &write[..end])
}

impl fmt::Display for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |count: usize, noun: &str| {
            format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
        };
        let inner = self.channels.len() - self.inputs.len() - self.outputs;
        write!(
            f,
            "graph<{}, {}, {}>",
            self.name,
            count(self.nodes.len(), "node"),
            count(inner, "channel")
        )
    }
}
