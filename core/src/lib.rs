//! The layout algebra of FlyDSL and CuTe, checked against its laws, with bank analyses, pictures
//! and kernels. It touches no file, clock, DOM or GPU.
//!
//! [`algebra`] has the operations. Where no layout is the answer, they give an error:
//!
//! ```
//! use tilescope_core::algebra::{composition, zipped_divide, Tile};
//! use tilescope_core::{algebra::IntTuple, layout};
//!
//! let tiles = zipped_divide(&layout!(8, 8; 8, 1), &Tile::from_shape(&IntTuple::of([2, 4]))?)?;
//! assert_eq!(tiles.to_string(), "((2,4),(4,2)):((8,1),(16,4))");
//! assert!(composition(&layout!(6, 2; 1, 7), &layout!(3, 2; 2, 3)).is_err());
//! # Ok::<(), tilescope_core::diagnostic::Error>(())
//! ```
//!
//! [`program::evaluate`] takes whatever the page and the terminal take:
//!
//! ```
//! let source = "banks(smem(Float32, (32,32):(32,1)), load=(32,32):(1,32))";
//! let evaluation = tilescope_core::program::evaluate(source, None);
//! assert!(evaluation.rows[0].value().unwrap().to_string().starts_with("8-way conflict"));
//! ```

pub mod algebra;
pub mod analysis;
pub mod dataflow;
pub mod diagnostic;
pub mod document;
pub mod hardware;
pub mod kernel;
pub mod ops;
pub mod partition;
pub mod program;
pub mod scene;
pub mod syntax;
