//! Tiled copies and tiled MMAs.
