//! Lists the distinct tensor types of a Triton dump.

use rustc_hash::FxHashSet;

use super::{Row, outcome};
use crate::algebra::LinearLayout;
use crate::diagnostic::{Result, Span, budget};
use crate::syntax::mlir::{Kind, Module};
use crate::syntax::triton;

pub(super) fn list(module: &Module, rows: &mut Vec<Row>) {
    let (mut seen, listed) = (FxHashSet::default(), rows.len());
    for op in module.ops().filter(|op| !op.name().starts_with("fly")) {
        let words = op.name_and_tokens().iter().filter(|token| token.kind == Kind::Word);
        for &token in words {
            let written = op.text(token);
            if !written.contains('#') && !written.starts_with('!') || !written.contains(['<', '!'])
            {
                continue;
            }
            let (span, expanded) = (token.span(), module.expand(token.span()));
            let layout = match expanded.as_deref().map(triton::with_layout) {
                Ok(Some(text)) if seen.insert(text.to_owned()) => {
                    budget::spend(2000).and_then(|()| triton::read_type(text))
                }
                Ok(None) if op.name() == written => {
                    match triton::read_attribute(written).transpose() {
                        Some(layout) => layout,
                        None => continue,
                    }
                }
                Err(error) if seen.insert(written.to_owned()) => Err(error.clone()),
                _ => continue,
            };
            let is_result = op.signature().results.last().is_some_and(|last| last.span() == span);
            let argument = op.arguments(op.tokens()).find(|(_, written)| written.span() == span);
            let name = argument
                .map(|(name, _)| op.text(name).into())
                .or(op.results().pop().filter(|_| is_result));
            rows.push(row(op.line(), span, name, layout));
        }
    }
    if rows.len() > listed {
        return;
    }
    // With no tensor to take a shape from, each attribute is shown over its own tile.
    for &(line, name, definition) in
        module.aliases.iter().filter(|alias| module.text[alias.1.range()].starts_with('#'))
    {
        let layout = module.expand(definition).and_then(|text| triton::read_attribute(&text));
        let label = Some(module.text[name.range()].to_owned());
        rows.extend(layout.transpose().map(|layout| row(line, name.to(definition), label, layout)));
    }
}

fn row(line: usize, span: Span, name: Option<String>, layout: Result<LinearLayout>) -> Row {
    let cute = layout.as_ref().map(|layout| match layout.to_cute() {
        Some(cute) if layout.thread_bases().is_empty() => format!("as a CuTe layout: {cute}"),
        Some(cute) => format!("as a CuTe thread/value layout: {cute}"),
        None => "no CuTe layout equals it, because its bases XOR into one another".into(),
    });
    let notes = layout.iter().filter_map(triton::window_note).chain(cute).collect();
    let value = layout.map(Into::into).map_err(|error| error.at(span));
    Row { notes, ..Row::new(line, span, name, outcome(value)) }
}
