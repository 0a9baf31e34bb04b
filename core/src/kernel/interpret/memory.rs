//! Buffers that notice bad accesses.
//!
//! Two accesses race when different threads make them to the same declared unit with no barrier
//! between, and one is a write. In an atomic buffer only accesses to the same element do.

use crate::diagnostic::{Error, Result, budget, ensure, error};
use crate::kernel::ir::{Buffer, Memory};
use crate::kernel::problem::Elements;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Accessor {
    pub workgroup: u32,
    pub thread: u32,
    /// Accesses of different phases have a barrier between them.
    pub phase: u32,
}

#[derive(Clone, Copy)]
struct Access {
    by: Accessor,
    element: u32,
}

/// A unit's last write, and its latest reads by two different threads.
#[derive(Clone, Copy, Default)]
struct History {
    write: Option<Access>,
    reads: [Option<Access>; 2],
}

pub struct Storage<'k> {
    buffer: &'k Buffer,
    /// For registers, each thread's in turn. `None` was never written.
    values: Vec<Option<u32>>,
    /// Empty where there can be no race.
    history: Vec<History>,
}

impl<'k> Storage<'k> {
    pub fn new(buffer: &'k Buffer, contents: Option<&Elements>) -> Result<Self> {
        budget::spend(20 * u64::from(buffer.len))?;
        let mut storage = Self { buffer, values: Vec::new(), history: Vec::new() };
        if let Some(contents) = contents {
            ensure!(
                contents.bytes().len() as u64 == buffer.bytes(),
                "{} needs {} bytes",
                buffer.name,
                buffer.bytes()
            );
            storage.values =
                (0..buffer.len as usize).map(|element| Some(contents.get(element))).collect();
        }
        if buffer.memory == Memory::Output {
            storage.history = vec![History::default(); buffer.len as usize];
        }
        Ok(storage)
    }

    pub fn allocate(&mut self, threads: &[u32]) {
        let len = self.buffer.len as usize;
        if self.buffer.memory == Memory::Shared {
            self.values = vec![None; len];
            self.history = vec![History::default(); len];
            return;
        }
        for first in threads.iter().map(|&thread| thread as usize * len) {
            self.values.resize(self.values.len().max(first + len), None);
            self.values[first..first + len].fill(Some(0));
        }
    }

    pub fn copy_to(&self, contents: &mut Elements) {
        self.values
            .iter()
            .flatten()
            .enumerate()
            .for_each(|(element, &bits)| contents.set(element, bits));
    }

    pub fn read(&mut self, element: i64, by: Accessor) -> Result<u32> {
        let (place, access) = self.locate(element, by, "reads")?;
        let unit = self.unit(access);
        if let Some(history) = self.history.get_mut(unit) {
            if history.reads[0].is_some_and(|last| last.by != by) {
                history.reads[1] = history.reads[0];
            }
            history.reads[0] = Some(access);
            if let Some(write) = history.write.filter(|write| unordered(write.by, by)) {
                return Err(self.race(access, "reads", write, "writes"));
            }
        }
        self.values[place].ok_or_else(|| {
            error!("{}, which nothing has written", self.describe(element, by, "reads"))
        })
    }

    pub fn write(&mut self, element: i64, bits: u32, by: Accessor) -> Result<()> {
        let (place, access) = self.locate(element, by, "writes")?;
        let unit = self.unit(access);
        if let Some(history) = self.history.get_mut(unit) {
            let earlier = [
                (history.write.replace(access), "writes"),
                (history.reads[0], "reads"),
                (history.reads[1], "reads"),
            ];
            for (other, verb) in earlier {
                if let Some(other) = other.filter(|other| unordered(other.by, by)) {
                    return Err(self.race(access, "writes", other, verb));
                }
            }
        }
        self.values[place] = Some(bits);
        Ok(())
    }

    fn locate(&self, element: i64, by: Accessor, verb: &str) -> Result<(usize, Access)> {
        let Buffer { name, len, memory, .. } = self.buffer;
        let inside = (0..i64::from(*len)).contains(&element);
        ensure!(
            inside,
            "out of bounds: {}, but {name} has {len} elements",
            self.describe(element, by, verb)
        );
        let is_private = matches!(memory, Memory::Register | Memory::Matrix(_));
        let first = if is_private { by.thread as usize * *len as usize } else { 0 };
        Ok((first + element as usize, Access { by, element: element as u32 }))
    }

    fn unit(&self, access: Access) -> usize {
        (access.element / if self.buffer.atomic { 1 } else { self.buffer.unit }) as usize
    }

    fn describe(&self, element: i64, by: Accessor, verb: &str) -> String {
        format!(
            "thread {} of workgroup {} {verb} {}[{element}]",
            by.thread, by.workgroup, self.buffer.name
        )
    }

    fn race(&self, access: Access, verb: &str, other: Access, other_verb: &str) -> Error {
        let first = self.describe(other.element.into(), other.by, other_verb);
        let second = self.describe(access.element.into(), access.by, verb);
        if access.element == other.element {
            return error!("race: {first} and {second}, with no barrier between");
        }
        error!(
            "race: {first} and {second}, in the same {}, with no barrier between",
            self.buffer.unit_type()
        )
    }
}

fn unordered(a: Accessor, b: Accessor) -> bool {
    a.phase == b.phase && a != b
}
