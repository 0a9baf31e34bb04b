//! Why a run is stuck, and the capacities that would let it finish.

use super::graph::Graph;
use super::simulate::{Outcome, Run, Wait};
use crate::diagnostic::{Error, Result, error};

/// What larger channels can do for a stuck run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Deadlock {
    /// These channels at these capacities finish, and none of them can be smaller.
    Capacities(Vec<(usize, usize)>),
    /// However large the channels are, nodes wait for tokens that nobody sends.
    Starved,
    /// With larger channels the run goes on, but not to an end within the limit.
    Unknown,
}

impl Run<'_> {
    /// Grows the smallest full channel until the run ends (Parks' rule), then shrinks each channel
    /// as far as it goes. A larger capacity never stops a run, so bisection finds the least.
    pub fn remedy(&self, waits: &[Wait], limit: u64) -> Result<Deadlock> {
        let (graph, mut run, mut waits) = (self.graph, self.clone(), waits.to_vec());
        loop {
            let full =
                waits.iter().filter(|wait| wait.pushing).map(|wait| graph.links[wait.link].channel);
            let Some(channel) = full.min_by_key(|&channel| run.capacities[channel]) else {
                return Ok(Deadlock::Starved);
            };
            run.capacities[channel] =
                run.capacities[channel].map(|capacity| capacity.saturating_mul(2));
            match run.finish() {
                Outcome::Finished => break,
                Outcome::Stuck(again) => waits = again,
                Outcome::Failed(_) => return Ok(Deadlock::Unknown),
            }
        }
        let (mut capacities, mut grown, mut left) = (run.capacities, Vec::new(), 8 * limit);
        for (channel, written) in self.capacities.iter().enumerate() {
            let (Some(written), Some(mut enough)) = (*written, capacities[channel]) else {
                continue;
            };
            let mut least = written;
            while least < enough {
                let mut trial = Run::new(graph, left)?;
                let middle = least.midpoint(enough);
                capacities[channel] = Some(middle);
                trial.capacities.clone_from(&capacities);
                match trial.finish() {
                    Outcome::Finished => enough = middle,
                    Outcome::Stuck(_) => least = middle + 1,
                    Outcome::Failed(_) => return Ok(Deadlock::Unknown),
                }
                left = left.saturating_sub(trial.steps);
            }
            capacities[channel] = Some(enough);
            grown.extend((enough > written).then_some((channel, enough)));
        }
        Ok(Deadlock::Capacities(grown))
    }

    /// Runs to the end. A deadlock is an error that says who waits where, and what would help.
    pub fn complete(&mut self, limit: u64) -> Result<()> {
        match self.finish() {
            Outcome::Finished => Ok(()),
            Outcome::Failed(error) => Err(error),
            Outcome::Stuck(waits) => Err(self.explain(&waits, &self.remedy(&waits, limit)?)),
        }
    }

    fn explain(&self, waits: &[Wait], remedy: &Deadlock) -> Error {
        let Graph { nodes, channels, links, .. } = self.graph;
        let wait = |wait: &Wait| {
            let (node, channel) = (&nodes[wait.node].name, &channels[links[wait.link].channel]);
            let (name, capacity) = (&channel.name, channel.capacity.unwrap_or_default());
            match wait.pushing {
                true => format!("{node} waits to push to {name} (full, {capacity} of {capacity})"),
                false => format!("{node} waits to pull from {name} (empty)"),
            }
        };
        let remedy = match remedy {
            Deadlock::Capacities(grown) => {
                let each = grown
                    .iter()
                    .map(|&(channel, capacity)| format!("{} = {capacity}", channels[channel].name));
                format!(
                    "The smallest capacities that finish: {}",
                    each.collect::<Vec<_>>().join(", ")
                )
            }
            Deadlock::Starved => {
                "No capacities finish: nodes wait for tokens that nobody sends".into()
            }
            Deadlock::Unknown => {
                "With larger channels it runs on, but does not finish within the limit".into()
            }
        };
        error!("deadlock: {}. {remedy}", waits.iter().map(wait).collect::<Vec<_>>().join("; "))
    }
}
