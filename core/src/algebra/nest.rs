//! Nested tuples, stored flat in prefix order so that small ones do not allocate.

use std::fmt;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::diagnostic::{Result, error};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Node<T> {
    Leaf(T),
    /// A tuple, whose modes fill the next so many nodes.
    List(usize),
}

/// A leaf, or a tuple of nests. A leaf counts as its own only mode.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Nest<T>(SmallVec<[Node<T>; 10]>);

/// A borrowed nest, or a mode of one at any depth.
#[derive(Debug, PartialEq, Eq)]
pub struct Part<'a, T>(&'a [Node<T>]);

impl<T> Clone for Part<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Part<'_, T> {}

/// The modes of a [`Part`].
pub struct Modes<'a, T>(&'a [Node<T>]);

impl<'a, T> Iterator for Modes<'a, T> {
    type Item = Part<'a, T>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let length = match self.0.first()? {
            Node::Leaf(_) => 1,
            Node::List(inside) => 1 + inside,
        };
        let (mode, rest) = self.0.split_at(length);
        self.0 = rest;
        Some(Part(mode))
    }
}

impl<'a, T> Part<'a, T> {
    #[inline]
    pub fn as_leaf(self) -> Option<&'a T> {
        match &self.0[0] {
            Node::Leaf(leaf) => Some(leaf),
            Node::List(_) => None,
        }
    }

    #[inline]
    pub fn modes(self) -> Modes<'a, T> {
        Modes(&self.0[usize::from(self.as_leaf().is_none())..])
    }

    #[inline]
    pub fn leaves(self) -> impl DoubleEndedIterator<Item = &'a T> + Clone {
        self.0.iter().filter_map(|node| match node {
            Node::Leaf(leaf) => Some(leaf),
            Node::List(_) => None,
        })
    }

    pub fn rank(self) -> usize {
        self.modes().count()
    }

    /// 0 for a leaf, 1 for a flat tuple, and so on.
    pub fn depth(self) -> usize {
        match self.as_leaf() {
            Some(_) => 0,
            None => 1 + self.modes().map(Self::depth).max().unwrap_or(0),
        }
    }

    pub fn mode(self, index: usize) -> Result<Self> {
        let last = || self.rank().saturating_sub(1);
        let missing = || error!("there is no mode {index}: the last is mode {}", last());
        self.modes().nth(index).ok_or_else(missing)
    }

    /// The same nesting, with other leaves.
    pub fn try_map<U>(self, mut change: impl FnMut(&'a T) -> Result<U>) -> Result<Nest<U>> {
        let mut nodes = SmallVec::with_capacity(self.0.len());
        for node in self.0 {
            nodes.push(match node {
                Node::Leaf(leaf) => Node::Leaf(change(leaf)?),
                Node::List(inside) => Node::List(*inside),
            });
        }
        Ok(Nest(nodes))
    }

    /// Writes the nest with `marks`: the opening bracket, the separator and the closing bracket.
    pub fn write(
        self,
        f: &mut dyn fmt::Write,
        marks: [&str; 3],
        leaf: &dyn Fn(&T, &mut dyn fmt::Write) -> fmt::Result,
    ) -> fmt::Result {
        if let Some(only) = self.as_leaf() {
            return leaf(only, f);
        }
        f.write_str(marks[0])?;
        for (index, mode) in self.modes().enumerate() {
            f.write_str(if index == 0 { "" } else { marks[1] })?;
            mode.write(f, marks, leaf)?;
        }
        f.write_str(marks[2])
    }
}

impl<T: Clone> Part<'_, T> {
    pub fn to_nest(self) -> Nest<T> {
        Nest(self.0.iter().cloned().collect())
    }
}

impl<T> Nest<T> {
    pub fn leaf(leaf: T) -> Self {
        let mut builder = Builder::new();
        builder.leaf(leaf);
        builder.finish()
    }

    /// The tuple of `modes`, even of one.
    pub fn list(modes: impl IntoIterator<Item = Self>) -> Self {
        let mut builder = Builder::new();
        let list = builder.open();
        modes.into_iter().for_each(|mode| builder.0.extend(mode.0));
        builder.close(list);
        builder.finish()
    }

    /// The flat tuple of `leaves`, even of one.
    pub fn flat(leaves: impl IntoIterator<Item = T>) -> Self {
        let mut builder = Builder::new();
        let list = builder.open();
        leaves.into_iter().for_each(|leaf| builder.leaf(leaf));
        builder.close(list);
        builder.finish()
    }

    /// A tuple of one mode as that mode.
    #[must_use]
    pub fn unwrapped(self) -> Self {
        let mut builder = Builder(self.0);
        builder.unwrap(0);
        builder.finish()
    }

    #[inline]
    pub fn part(&self) -> Part<'_, T> {
        Part(&self.0)
    }

    pub fn as_leaf(&self) -> Option<&T> {
        self.part().as_leaf()
    }

    pub fn leaves(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.part().leaves()
    }

    pub fn leaves_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().filter_map(|node| match node {
            Node::Leaf(leaf) => Some(leaf),
            Node::List(_) => None,
        })
    }

    pub fn rank(&self) -> usize {
        self.part().rank()
    }

    pub fn depth(&self) -> usize {
        self.part().depth()
    }

    /// Leaves and tuples, counted together.
    pub fn node_count(&self) -> usize {
        self.0.len()
    }

    pub fn map<U>(&self, mut change: impl FnMut(&T) -> U) -> Nest<U> {
        let node = |node: &Node<T>| match node {
            Node::Leaf(leaf) => Node::Leaf(change(leaf)),
            Node::List(inside) => Node::List(*inside),
        };
        Nest(self.0.iter().map(node).collect())
    }

    pub fn try_map<U>(&self, change: impl FnMut(&T) -> Result<U>) -> Result<Nest<U>> {
        self.part().try_map(change)
    }

    /// Whether both are nested alike.
    pub fn is_congruent<U>(&self, other: &Nest<U>) -> bool {
        self.0.len() == other.0.len()
            && self.0.iter().zip(&other.0).all(|pair| match pair {
                (Node::List(a), Node::List(b)) => a == b,
                (a, b) => matches!((a, b), (Node::Leaf(_), Node::Leaf(_))),
            })
    }
}

impl<T: Clone> Nest<T> {
    pub fn mode(&self, index: usize) -> Result<Self> {
        Ok(self.part().mode(index)?.to_nest())
    }

    pub fn modes(&self) -> impl Iterator<Item = Self> {
        self.part().modes().map(Part::to_nest)
    }
}

/// Writes one nest from left to right.
pub struct Builder<T>(SmallVec<[Node<T>; 10]>);

/// A tuple that is still being written.
pub struct Open(usize);

impl<T> Default for Builder<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Builder<T> {
    #[inline]
    pub fn new() -> Self {
        Self(SmallVec::new())
    }

    #[inline]
    pub fn leaf(&mut self, leaf: T) {
        self.0.push(Node::Leaf(leaf));
    }

    #[inline]
    pub fn open(&mut self) -> Open {
        self.0.push(Node::List(0));
        Open(self.0.len() - 1)
    }

    #[inline]
    pub fn close(&mut self, Open(at): Open) {
        self.0[at] = Node::List(self.0.len() - at - 1);
    }

    /// Closes the tuple, or removes its brackets if it has one mode.
    #[inline]
    pub fn close_unwrapped(&mut self, Open(at): Open) {
        self.close(Open(at));
        self.unwrap(at);
    }

    /// Whether nothing has been written inside the tuple.
    pub fn is_empty(&self, list: &Open) -> bool {
        self.0.len() == list.0 + 1
    }

    /// Takes back the tuple and all that is in it.
    pub fn discard(&mut self, Open(at): Open) {
        self.0.truncate(at);
    }

    #[inline]
    fn unwrap(&mut self, at: usize) {
        let last = &self.0[at..];
        if Modes(&last[1..]).next().is_some_and(|first| first.0.len() + 1 == last.len()) {
            self.0.remove(at);
        }
    }

    /// The nest; exactly one must have been written.
    #[inline]
    pub fn finish(self) -> Nest<T> {
        debug_assert_eq!(Modes(&self.0).count(), 1);
        Nest(self.0)
    }
}

impl<T: Clone> Builder<T> {
    #[inline]
    pub fn part(&mut self, part: Part<'_, T>) {
        part.0.iter().for_each(|node| self.0.push(node.clone()));
    }
}
