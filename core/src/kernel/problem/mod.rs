//! Random inputs for a plan, and the plain CPU computation that judges its output.
//!
//! Nothing here knows of tiles or threads: it reads each tensor at each coordinate.

mod product;

use fastrand::Rng;
use product::Product;

use super::ir::{Kernel, Scalar, bytes_of};
use super::plan::{Array, Features, Plan, dimensions};
use crate::diagnostic::{Result, bail, budget, ensure};

/// The most global memory that one run may use.
pub const MAX_RUN_BYTES: u64 = 1 << 30;

/// The bytes of a copy, or the vector FMAs of a GEMM, that are interpreted in full.
const MAX_INTERPRETED: f64 = 1e6;

/// The contents of a global buffer.
#[derive(Clone, Debug, PartialEq)]
pub struct Elements {
    scalar: Scalar,
    bytes: Vec<u8>,
}

impl Elements {
    pub fn new(scalar: Scalar, bytes: Vec<u8>) -> Self {
        Self { scalar, bytes }
    }

    /// Random bits; floats are kept normal, since a GPU may flush or rewrite the others.
    pub fn noise(scalar: Scalar, len: u32, rng: &mut Rng) -> Self {
        let (keep, set): (u32, u32) = match scalar {
            Scalar::F32 => (0x83ff_ffff, 0x3c00_0000),
            Scalar::F16 => (0x9fff_9fff, 0x2000_2000),
            Scalar::BF16 => (0x83ff_83ff, 0x3c00_3c00),
            _ => (u32::MAX, 0),
        };
        let mut bytes = vec![0; bytes_of(scalar, len) as usize];
        bytes.as_chunks_mut().0.fill_with(|| (rng.u32(..) & keep | set).to_le_bytes());
        Self { scalar, bytes }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The bits of an element.
    pub fn get(&self, element: usize) -> u32 {
        match self.scalar.bits() {
            32 => u32::from_le_bytes(self.bytes.as_chunks().0[element]),
            16 => u16::from_le_bytes(self.bytes.as_chunks().0[element]).into(),
            _ => self.bytes[element].into(),
        }
    }

    pub fn set(&mut self, element: usize, bits: u32) {
        match self.scalar.bits() {
            32 => self.bytes.as_chunks_mut().0[element] = bits.to_le_bytes(),
            16 => self.bytes.as_chunks_mut().0[element] = (bits as u16).to_le_bytes(),
            _ => self.bytes[element] = bits as u8,
        }
    }

    fn number(&self, element: usize) -> f64 {
        self.scalar.decode(self.get(element))
    }

    fn first_difference(&self, other: &Self) -> Option<usize> {
        let byte = (self != other)
            .then(|| self.bytes.iter().zip(&other.bytes).position(|(a, b)| a != b))??;
        Some(byte / (self.scalar.bits() / 8) as usize)
    }
}

/// What a check found.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    /// The first fault, as a sentence; `None` if the output is right.
    pub fault: Option<String>,
    /// The largest absolute error, up to and including that fault.
    pub max_error: f64,
}

/// Inputs for any plan on the same tensors, and what the output must be.
pub struct Problem {
    /// The initial contents of each binding. The last is the output.
    pub buffers: Vec<Elements>,
    output: Array,
    expected: Expected,
}

enum Expected {
    /// The whole buffer.
    Copy(Elements),
    Product(Product),
}

impl Problem {
    pub fn new(plan: &Plan, seed: u64) -> Result<Self> {
        plan.check_memory()?;
        let mut rng = Rng::with_seed(seed);
        let arrays = plan.arrays();
        let mut buffers: Vec<Elements> =
            arrays.iter().map(|array| Elements::noise(array.scalar, array.len, &mut rng)).collect();
        let expected = match plan {
            Plan::Copy(copy) => {
                let (source, target, mut expected) =
                    (copy.src.places()?, copy.dst.places()?, buffers[1].clone());
                for i in 0..copy.dst.size() {
                    let (bits, place) = (buffers[0].get(source(i)), target(i));
                    expected.set(place, bits);
                    buffers[1].set(place, !bits);
                }
                Expected::Copy(expected)
            }
            Plan::Gemm(gemm) => Expected::Product(Product::new(gemm, &mut buffers, &mut rng)?),
        };
        Ok(Self { buffers, output: arrays[arrays.len() - 1].clone(), expected })
    }

    /// How [`Self::check`] judges, to follow the word "verified".
    pub fn method(&self) -> &'static str {
        match &self.expected {
            Expected::Copy(_) => "every element, bit for bit",
            Expected::Product(product) => product.method(),
        }
    }

    /// Judges the bytes that a kernel left in the output buffer, padding included.
    pub fn check(&self, bytes: Vec<u8>) -> Result<Verdict> {
        let (array, initial) = (&self.output, &self.buffers[self.buffers.len() - 1]);
        ensure!(
            bytes.len() == initial.bytes.len(),
            "{} must have {} bytes",
            array.name,
            initial.bytes.len()
        );
        let mut found = Elements::new(array.scalar, bytes);
        let place = array.places()?;
        let (mut verdict, untouched) = match &self.expected {
            Expected::Copy(expected) => (Verdict { fault: None, max_error: 0.0 }, expected),
            Expected::Product(product) => {
                let verdict = product.check(array, &|i| found.number(place(i)));
                (0..array.size())
                    .map(&place)
                    .for_each(|element| found.set(element, initial.get(element)));
                (verdict, initial)
            }
        };
        if let (None, Some(element)) = (&verdict.fault, found.first_difference(untouched)) {
            let (found, expected) = (found.number(element), untouched.number(element));
            verdict = match (0..array.size()).find(|&i| place(i) == element) {
                Some(i) => wrong(array, i, found, expected),
                None => Verdict {
                    fault: Some(format!(
                        "element {element} of {}'s buffer is padding, but was overwritten",
                        array.name
                    )),
                    max_error: (found - expected).abs(),
                },
            };
        }
        Ok(verdict)
    }

    /// Runs the kernel in the interpreter and judges its output.
    pub fn interpret(&self, kernel: &Kernel) -> Result<Verdict> {
        let mut buffers = self.buffers.clone();
        kernel.interpret(&mut buffers)?;
        self.check(buffers.pop().map_or_else(Vec::new, |output| output.bytes))
    }
}

impl Plan {
    /// Checks the kernel with no GPU, and says in a sentence what was found. A large problem is cut
    /// to a few tiles, with its ragged edges kept.
    pub fn interpret(&self, features: Features) -> Result<String> {
        let work = if self.flops() > 0.0 { self.flops() / 8.0 } else { self.bytes() };
        let small = if work > MAX_INTERPRETED { &self.resized(&self.few_tiles())? } else { self };
        let problem = Problem::new(small, 1)?;
        let kernel = small.kernel(features)?;
        if let Some(fault) = budget::with(budget::FULL, || problem.interpret(&kernel))?.fault {
            bail!("the kernel is wrong: {fault}");
        }
        Ok(format!(
            "Interpreted at {}: no race, no access out of bounds, and the right result ({}).",
            dimensions(&small.shape()),
            problem.method()
        ))
    }

    /// Along K, enough tiles to reuse a stage; along other modes, at most two.
    fn few_tiles(&self) -> Vec<i64> {
        let cut = |(mode, (extent, &tile)): (usize, (i64, &i64))| {
            let whole = if self.flops() > 0.0 && mode == 2 { self.stages() + 1 } else { 1 };
            extent.min(whole * tile + extent % tile)
        };
        self.shape().into_iter().zip(self.tile()).enumerate().map(cut).collect()
    }
}

fn wrong(array: &Array, index: i64, found: f64, expected: f64) -> Verdict {
    let show = |number: f64| {
        if array.scalar.is_float() { (number as f32).to_string() } else { number.to_string() }
    };
    let fault =
        format!("{} is {}, but should be {}", array.element(index), show(found), show(expected));
    Verdict { fault: Some(fault), max_error: (found - expected).abs() }
}
