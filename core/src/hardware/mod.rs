//! Targets, atoms and bank rules.
