//! Verifies a module's dataflow design, and gives a graph for each of its definitions.

use super::{Row, failure, outcome};
use crate::dataflow::{self, Design, Graph};
use crate::diagnostic::{Edit, Error, Fix, Result, Severity, Span, budget};
use crate::syntax::mlir::Module;
use crate::syntax::{clean, dfg};

pub(super) fn check(module: &Module, rows: &mut Vec<Row>) {
    if !module.ops().any(|op| op.name().starts_with("dfg.")) {
        return;
    }
    let line_starts: Vec<_> = module.text.match_indices('\n').map(|(at, _)| at).collect();
    let line = |span: Span| 1 + line_starts.partition_point(|&end| end < span.start);
    let refusal = |error: Error| failure(line(error.span.unwrap_or_default()), error);

    let (design, mut errors) = dfg::read(module);
    let statements: usize = design.definitions.iter().map(|it| 1 + it.statements().len()).sum();
    errors.extend(budget::spend(statements as u64 * design.definitions.len() as u64).err());
    // What could not be read is missing from the design, and would only cause more errors.
    let found = if errors.is_empty() { dataflow::verify(&design) } else { Vec::new() };
    let (faults, warnings): (Vec<_>, Vec<_>) =
        found.iter().flatten().cloned().partition(|error| error.severity != Severity::Warning);
    errors.extend(faults);
    if let Some((first, rest)) = errors.split_first() {
        rows.push(Row { warnings, ..refusal(first.clone()) });
        return rows.extend(rest.iter().cloned().map(refusal));
    }

    let root = design.root().map(|root| &root.name);
    for (definition, warnings) in design.definitions.iter().zip(found) {
        let is_root = root == Some(&definition.name);
        let graph = Graph::flatten(&design, definition).and_then(|mut graph| {
            graph.is_root = is_root;
            if is_root { feed(module.text, graph) } else { Ok(graph) }
        });
        let (name, value) = (Some(definition.name.clone()), graph.map(Into::into));
        let fixes = is_root
            .then(|| canonical_fix(module.text, &design))
            .filter(|fix| !fix.edits.is_empty());
        let row = Row::new(line(definition.span), definition.span, name, outcome(value));
        rows.push(Row { warnings, fixes: fixes.into_iter().collect(), ..row });
    }
}

/// Preloads the ports that comments of the form `// input NAME = JSON` name.
fn feed(text: &str, mut graph: Graph) -> Result<Graph> {
    for (start, _) in text.match_indices("// input ") {
        let comment = text[start..].lines().next().unwrap_or_default();
        if let Some((name, json)) = comment["// input ".len()..].split_once('=')
            && !name.trim().contains(' ')
        {
            graph
                .feed(name, json)
                .map_err(|error| error.at(Span::new(start, start + comment.len())))?;
        }
    }
    Ok(graph)
}

fn canonical_fix(text: &str, design: &Design) -> Fix {
    let edit = |(span, from): (Span, Option<Span>)| Edit {
        span,
        text: from.map_or("", |from| &text[from.range()]).into(),
    };
    Fix {
        label: "Canonicalise".into(),
        edits: design.canonical_moves().into_iter().map(edit).collect(),
    }
}

/// A verified module after the dataflow canonicalisations, without comments or blank lines.
pub fn canonical(source: &str) -> String {
    let text = clean(source);
    let edited =
        canonical_fix(&text, &dfg::read(&Module::read(&text)).0).apply(&text).unwrap_or_default();
    let code = edited.lines().map(|line| {
        let outside_strings = |&(at, _): &(usize, &str)| line[..at].matches('"').count() % 2 == 0;
        line.match_indices("//")
            .find(outside_strings)
            .map_or(line, |(at, _)| &line[..at])
            .trim_end()
    });
    code.filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect()
}
