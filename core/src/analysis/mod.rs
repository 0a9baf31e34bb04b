//! Questions about an access: banks, coalescing and coverage.

mod banks;
mod coalescing;
mod coverage;
mod derivation;
mod search;
mod traffic;
mod vector;
mod wavefronts;

pub use banks::{BankReport, Cost, Phase, Word, banks};
pub use coalescing::{CoalescingReport, Fetch, coalescing};
pub use coverage::{Coverage, coverage};
pub use derivation::{Figure, Step, derive};
pub use search::{Candidates, Change, Cure, Ending, find_swizzle};
pub use traffic::{Access, Lane, Spot, Traffic};
pub(crate) use traffic::{counted, place};
pub use wavefronts::wavefronts;
