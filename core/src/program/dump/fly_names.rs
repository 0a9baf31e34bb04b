//! Tells the ops of FlyDSL 0.5.0 from misspellings.

use crate::diagnostic::{Error, Fix, Severity, budget, nearest};
use crate::ops;
use crate::syntax::mlir::Operation;

/// The ops that the table lacks, since their result types cannot be inferred.
const UNINFERRED: &str = "fly.assume fly.elem_less fly.equal fly.extract_aligned_pointer_as_index \
    fly.inttoptr fly.make_coord fly.make_copy_atom fly.make_int_tuple fly.make_mma_atom \
    fly.make_ptr fly.make_shape fly.make_stride fly.memref.alloca fly.memref.store \
    fly.memref.store_vec fly.mma_atom_call_ssa fly.print fly.ptr.load fly.ptr.store \
    fly.recast_iter fly.static fly.to_llvm_ptr fly_rocdl.get_buffer_rsrc \
    fly_rocdl.make_tiled_tdm_load_atom fly_rocdl.make_tiled_tdm_store_atom";
/// What the search for the nearest name costs.
const SEARCH_STEPS: u64 = 5000;

/// A warning, if FlyDSL has no such op.
pub(super) fn unknown(op: Operation) -> Option<Error> {
    let (name, others) = (op.name(), UNINFERRED.split(' '));
    if ops::find_mlir(name).is_some() || others.clone().any(|known| known == name) {
        return None;
    }
    let mut warning = op.error("is not in FlyDSL 0.5.0, so it is not checked");
    warning.severity = Severity::Warning;
    let known: Vec<&str> = ops::all().filter_map(|entry| entry.mlir).chain(others).collect();
    if let Some(meant) = budget::spend(SEARCH_STEPS).ok().and_then(|()| nearest(name, known)) {
        let token = op.name_and_tokens()[0];
        warning.message += &format!("; did you mean `{meant}`?");
        let text = op.text(token).replace(name, meant);
        warning.fixes.push(Fix::replace(format!("Write `{meant}`"), token.span(), text));
    }
    Some(warning)
}
