//! The fields of a Triton layout attribute, checked as they are read.

use super::MAX_RANK;
use super::tiling::{Input, Tiling};
use crate::algebra::Bases;
use crate::diagnostic::{Error, Result, bail, ensure, error};
use crate::syntax::mlir::Attribute;

/// Each supported attribute, with the field that has an entry for every dimension.
const KINDS: [(&str, &str); 9] = [
    ("blocked", "order"),
    ("nvidia_mma", "warpsPerCTA"),
    ("amd_mfma", "warpsPerCTA"),
    ("amd_wmma", "warpsPerCTA"),
    ("dot_op", ""),
    ("slice", ""),
    ("linear", ""),
    ("swizzled_shared", "order"),
    ("nvmma_shared", ""),
];

#[derive(Clone, Copy)]
pub(super) struct Encoding<'a> {
    pub kind: &'a str,
    attribute: &'a Attribute,
}

impl<'a> Encoding<'a> {
    pub fn new(attribute: &'a Attribute) -> Result<Self> {
        let name = match attribute {
            Attribute::Dialect(name, _) => name,
            Attribute::Word(alias) if !alias.contains(['.', '<']) => {
                bail!(
                    "the alias {alias} is not defined; paste the line that begins `{alias} =` too"
                )
            }
            Attribute::Word(text) => text.trim_start_matches('#').split('<').next().unwrap_or(text),
            _ => bail!("expected a layout attribute, such as #ttg.blocked<{{..}}>"),
        };
        let kind = name.rsplit('.').next().unwrap_or(name);
        if !KINDS.iter().any(|(known, _)| *known == kind) {
            let supported = KINDS.map(|(known, _)| known).join(", ");
            bail!("the layout #{name} is not supported; these are: {supported}");
        }
        Ok(Self { kind, attribute })
    }

    pub fn is_shared(self) -> bool {
        self.kind.ends_with("_shared")
    }

    pub fn unsupported(self, what: impl std::fmt::Display) -> Error {
        error!("{} with {what} is not supported", self.kind)
    }

    /// A field that may be left out.
    pub fn optional<T>(
        self,
        key: &str,
        read: impl Fn(&'a Attribute) -> Option<T>,
    ) -> Result<Option<T>> {
        let malformed = || error!("the field `{key}` of {} is malformed", self.kind);
        self.attribute.get(key).map(|value| read(value).ok_or_else(malformed)).transpose()
    }

    pub fn field<T>(self, key: &str, read: impl Fn(&'a Attribute) -> Option<T>) -> Result<T> {
        self.optional(key, read)?.ok_or_else(|| error!("{} lacks the field `{key}`", self.kind))
    }

    pub fn int(self, key: &str) -> Result<i64> {
        self.field(key, |value| value.int().filter(|int| (0..1 << 24).contains(int)))
    }

    pub fn flag(self, key: &str) -> Result<bool> {
        Ok(self.optional(key, |value| value.word()?.parse().ok())?.unwrap_or(false))
    }

    /// A field with an entry for each of `rank` dimensions.
    pub fn each(self, key: &str, rank: usize) -> Result<Vec<i64>> {
        let entries = self.field(key, Attribute::ints)?;
        ensure!(entries.len() == rank, "`{key}` of {} needs {rank} entries", self.kind);
        Ok(entries)
    }

    /// The dimensions, fastest first.
    pub fn order(self, key: &str, rank: usize) -> Result<Vec<usize>> {
        let order = self.each(key, rank)?;
        let whole = (0..rank as i64).all(|dim| order.contains(&dim));
        ensure!(whole, "`{key}` of {} must list each dimension once, not {order:?}", self.kind);
        Ok(order.into_iter().map(|dim| dim as usize).collect())
    }

    /// The bases at `path` among the fields; none if it is left out.
    pub fn bases(self, path: &[&str], rank: Option<usize>) -> Result<Bases> {
        let Some(value) = path.iter().try_fold(self.attribute, |value, key| value.get(key)) else {
            return Ok(Vec::new());
        };
        let sound = |basis: &Vec<i64>| {
            rank.is_none_or(|rank| basis.len() == rank)
                && basis.iter().all(|at| (0..1 << 30).contains(at))
        };
        let bases = value.list(|basis| basis.ints().filter(sound));
        bases.ok_or_else(|| error!("the bases `{}` of {} are malformed", path.join("."), self.kind))
    }

    pub fn has(self, key: &str) -> bool {
        self.attribute.get(key).is_some()
    }

    pub fn parent(self) -> Result<Self> {
        let parent = Self::new(self.field("parent", Some)?)?;
        ensure!(!parent.is_shared(), "the parent of {} cannot be {}", self.kind, parent.kind);
        Ok(parent)
    }

    /// The number of dimensions, where the attribute tells.
    pub fn rank(self) -> Result<Option<usize>> {
        let counted = KINDS.iter().find(|(kind, _)| *kind == self.kind).map_or("", |(_, key)| key);
        let rank = match self.kind {
            "dot_op" => self.parent()?.rank()?,
            "slice" => self.parent()?.rank()?.map(|rank| rank.saturating_sub(1)),
            _ if self.has(counted) => Some(self.field(counted, Attribute::ints)?.len()),
            _ if self.has("rank") => Some(self.int("rank")? as usize),
            _ => [&["lane"][..], &["register"], &["ctaLayout", "warp"], &["ctaLayout", "register"]]
                .iter()
                .find_map(|path| Some(self.bases(path, None).ok()?.first()?.len())),
        };
        let sound = rank.is_none_or(|rank| (1..=MAX_RANK).contains(&rank));
        ensure!(sound, "a layout has 1 to {MAX_RANK} dimensions");
        Ok(rank)
    }

    /// How the blocks of a cluster split the tensor, in units of one block's share.
    pub fn cluster(self, rank: usize) -> Result<Bases> {
        if !self.has("CTAsPerCGA") {
            return self.bases(&["CGALayout"], Some(rank));
        }
        let (blocks, split) = (self.each("CTAsPerCGA", rank)?, self.each("CTASplitNum", rank)?);
        let mut tiling = Tiling::new(rank);
        for dim in self.order("CTAOrder", rank)? {
            tiling.step(Input::Warp, dim, split[dim])?;
            tiling.copies(Input::Warp, blocks[dim] / split[dim])?;
        }
        Ok(tiling.take(Input::Warp))
    }
}
