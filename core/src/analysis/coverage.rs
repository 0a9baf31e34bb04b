//! Whether a partition gives each element to exactly one thread.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::traffic::{counted, place};
use crate::diagnostic::{Result, budget, ensure};
use crate::partition::{Coord, Owner, ThreadMap, coordinate_in};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    pub map: ThreadMap,
    /// Elements that nobody holds, and the first of them.
    pub unheld: i64,
    pub first_unheld: Option<Coord>,
    /// Elements with several owners, and the first of them.
    pub repeated: i64,
    pub first_repeated: Option<Coord>,
    /// Values that lie outside the shape.
    pub outside: i64,
    /// The owners of each element that has any, if all have equally many.
    pub copies: Option<i64>,
    pub verdict: String,
}

/// Examines one tile, however often `map` repeats it.
pub fn coverage(map: &ThreadMap) -> Result<Coverage> {
    let (tile, shape) = (map.tile(), map.shape());
    let (unheld, repeated, outside) = (0, 0, 0);
    let (first_unheld, first_repeated, copies) = (None, None, map.even_copies());
    let mut found = Coverage {
        map: map.clone(),
        unheld,
        first_unheld,
        repeated,
        first_repeated,
        outside,
        copies,
        verdict: String::new(),
    };
    let mut inside = 0;
    if let Some(copies) = copies {
        let size: i64 = shape.iter().product();
        inside = size * copies;
        if copies > 1 {
            (found.repeated, found.first_repeated) = (size, Some(coordinate_in(shape, 0)));
        }
    } else {
        let table = map.over(tile)?.table()?;
        let cells: i64 = tile.iter().product();
        ensure!(
            cells <= 1 << 22,
            "coverage takes tiles of up to 2^22 elements, and this has {cells}"
        );
        budget::spend(2 * cells as u64)?;
        let mut owners = vec![0_u32; cells as usize];
        table
            .into_iter()
            .filter(|&cell| cell != ThreadMap::NOWHERE)
            .for_each(|cell| owners[cell as usize] += 1);
        let (mut fewest, mut most) = (i64::MAX, 0);
        for (cell, count) in (0..).zip(owners.into_iter().map(i64::from)) {
            let coordinate = coordinate_in(tile, cell);
            let axes = coordinate.iter().zip(shape).zip(tile);
            let tiles: i64 =
                axes.map(|((at, extent), tile)| (extent - at - 1).div_euclid(*tile) + 1).product();
            inside += tiles * count;
            let (total, first) = match count {
                _ if tiles == 0 => continue,
                0 => (&mut found.unheld, &mut found.first_unheld),
                _ => {
                    (fewest, most) = (fewest.min(count), most.max(count));
                    if count == 1 {
                        continue;
                    }
                    (&mut found.repeated, &mut found.first_repeated)
                }
            };
            *total += tiles;
            first.get_or_insert(coordinate);
        }
        found.copies = (fewest == most).then_some(most);
    }
    found.outside = map.active_threads() * map.values() - inside;
    found.verdict = found.describe()?;
    Ok(found)
}

impl Coverage {
    /// Whether several owners are the replication that an MMA or a linear layout means.
    pub fn is_replicated(&self) -> bool {
        self.map.replicates && self.copies.is_some_and(|copies| copies > 1)
    }

    /// Whether every element is held as it should be, and nothing else is.
    pub fn is_exact(&self) -> bool {
        self.unheld == 0 && self.outside == 0 && (self.repeated == 0 || self.is_replicated())
    }

    fn describe(&self) -> Result<String> {
        let are = |count: i64, noun| {
            format!("{} {}", counted(count, noun), if count == 1 { "is" } else { "are" })
        };
        let mut facts = Vec::new();
        if let Some(first) = &self.first_unheld {
            facts.push(format!(
                "{} held by nobody, such as {}",
                are(self.unheld, "element"),
                place(first)
            ));
        }
        if let Some(first) = self.first_repeated.as_ref().filter(|_| !self.is_replicated()) {
            let name = |owner: &Owner| format!("T{} V{}", owner.thread, owner.value);
            let names: Vec<_> = self.map.owners(first)?.iter().take(2).map(name).collect();
            let count = are(self.repeated, "element");
            facts.push(format!(
                "{count} held more than once, such as {} by {}",
                place(first),
                names.join(" and ")
            ));
        }
        if self.outside > 0 {
            facts.push(format!(
                "{} out of the bounds {}",
                are(self.outside, "value"),
                place(self.map.shape())
            ));
        }
        match self.copies {
            Some(copies) if self.is_replicated() => {
                let each = if facts.is_empty() { "Each" } else { "each held" };
                facts.push(format!(
                    "{each} element has {copies} owners, as intended: they all need it"
                ));
            }
            _ if facts.is_empty() => facts.push("Each element has exactly one owner".to_owned()),
            _ => {}
        }
        Ok(facts.join("; "))
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verdict)
    }
}
