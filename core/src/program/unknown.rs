//! Errors for names that mean nothing, with fixes: the nearest name, or a definition.

use super::interpreter::Interpreter;
use super::names::is_module;
use crate::diagnostic::{Error, Fix, Span, budget, error, nearest};
use crate::ops::{self, Op, Value};
use crate::syntax::{Expr, Form, Language};

/// What a kernel does at run time, which has no layout to show.
const ACTIONS: &[&str] = &[
    "copy",
    "copy_if",
    "gemm",
    "clear",
    "fill",
    "axpby",
    "autovec_copy",
    "copy_atom_call",
    "mma_atom_call",
    "barrier",
    "sync_threads",
    "__syncthreads",
    "cp_async_fence",
    "cp_async_wait",
    "launch",
    "store",
];
/// What comparing a typo with one name costs, in steps.
const COMPARISON_STEPS: u64 = 2;

/// How many unknown names of a script get fixes, since each search covers every variable.
const MAX_HINTS: usize = 200;

impl<'a> Interpreter<'a> {
    /// The error for the name `expr`, which is `called` or else used as a value.
    pub fn unknown(&mut self, expr: &Expr<'a>, called: bool) -> Error {
        self.fleeting = true;
        let (written, parts) =
            (&self.setting.text[expr.span.range()], expr.path().unwrap_or_default());
        let (last, at) = match expr.form {
            Form::Member(_, name, at) => (name, at),
            _ => (written, expr.span),
        };
        let written = &written[..written.floor_char_boundary(100)];
        if called && ACTIONS.contains(&last) {
            return not_run(written, expr.span);
        }
        let mut error = error!("unknown name `{written}`").at(expr.span);
        if self.scope.unknowns.replace(self.scope.unknowns.get() + 1) >= MAX_HINTS {
            return error;
        }
        if let Some(meant) = self.nearest(&parts, called) {
            error.message += &format!("; did you mean `{meant}`?");
            error.fixes.push(Fix::replace(format!("Write `{meant}`"), at, meant));
        }
        let call = self.setting.text[expr.span.end..]
            .starts_with("()")
            .then(|| Span::new(expr.span.start, expr.span.end + 2));
        match (&expr.form, call) {
            (_, Some(call)) if called && last.ends_with("_idx") => {
                let first =
                    if matches!(last, "thread_idx" | "block_idx") { "(0, 0, 0)" } else { "0" };
                error.with_fix(Fix::replace(format!("Define it as {first}"), call, first))
            }
            _ if called => error,
            (Form::Member(head, ..), _) if self.is_scoped(head) => {
                self.offer_definitions(error, last)
            }
            _ => self.offer_definitions(error, &parts.join(".")),
        }
    }

    /// What the last part of `path` most likely meant.
    fn nearest(&self, path: &[&str], called: bool) -> Option<String> {
        let (typo, qualifiers) = path.split_last()?;
        let (mut names, under_module) =
            (Vec::<&str>::new(), qualifiers.first().is_none_or(|first| is_module(first)));
        ops::constant_names().for_each(|name| names.push(name));
        if called {
            ops::all().flat_map(Op::names).for_each(|name| names.push(name));
            names.extend(super::cpp::TYPES.iter().map(|known| known.0));
        }
        budget::spend((names.len() + self.scope.len()) as u64 * COMPARISON_STEPS).ok()?;
        names.extend(self.scope.names());
        let lasts = names.into_iter().filter_map(|name| match name.rsplit_once('.') {
            Some((head, last)) => head.ends_with(qualifiers.last()?).then_some(last),
            None => under_module.then_some(name),
        });
        nearest(typo, lasts).filter(|meant| meant != typo).map(Into::into)
    }

    /// Adds fixes that define `name` just above the statement, in its language.
    fn offer_definitions(&self, mut error: Error, name: &str) -> Error {
        let (text, start) = (self.setting.text, self.statement.start);
        let is_cpp = self.setting.language == Language::Cpp;
        let line = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let indent = &text[line..start];
        // After `int a = 1,` nothing can be put; elsewhere on a line, a statement can.
        if indent.trim_end().ends_with(',') {
            return error;
        }
        let end = match (indent.trim().is_empty(), is_cpp) {
            (true, true) => format!(";\n{indent}"),
            (true, false) => format!("\n{indent}"),
            (false, _) => "; ".into(),
        };
        let auto = if is_cpp && !name.contains('.') { "auto " } else { "" };
        for value in likely_values(name, is_cpp) {
            let label = if *value == "?" { "a run-time int" } else { value };
            let definition = format!("{auto}{name} = {value}{end}");
            error.fixes.push(Fix::replace(
                format!("Define `{name}` as {label}"),
                Span::new(start, start),
                definition,
            ));
        }
        error
    }

    pub fn unknown_member(&self, receiver: &Value, name: &str, at: Span) -> Error {
        if ACTIONS.contains(&name) {
            return not_run(name, at);
        }
        let error = error!("{} has no member `{name}`", receiver.noun()).at(at);
        match (
            nearest(name, ops::all().flat_map(Op::member_names)),
            ops::find(name, self.library()),
        ) {
            (_, Some(op)) => error.with_note(format!("it is written {}", op.signature())),
            (Some(meant), _) => {
                let mut error = error.with_fix(Fix::replace(format!("Write `{meant}`"), at, meant));
                error.message += &format!("; did you mean `{meant}`?");
                error
            }
            _ => error,
        }
    }
}

fn not_run(name: &str, span: Span) -> Error {
    error!("`{name}` acts on data at run time, and only layouts are evaluated here").at(span)
}

/// What kernels commonly mean by such a name.
fn likely_values(name: &str, is_cpp: bool) -> &'static [&'static str] {
    let lower = name.to_ascii_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    match name.as_bytes() {
        _ if has(&["idx", "tid", "bid", "lane", "_id", "index", "coord"]) => &["0", "?"],
        _ if matches!(&*lower, "thread" | "thr" | "warp" | "wave" | "i" | "j" | "step") => {
            &["0", "?"]
        }
        [b'k'] => &["0", "128", "?"],
        [b'T'] | [b'T', b'A'..=b'D'] if is_cpp => &["half_t{}", "float{}"],
        _ if has(&["type", "element"]) && is_cpp => &["half_t{}", "float{}"],
        _ if has(&["type"]) => &["Float16", "Float32"],
        [b'm' | b'g', b'A'..=b'Z', ..] => &["gmem(Float16, (256,256):(256,1))"],
        [b's', b'A'..=b'Z', ..] => &["smem(Float16, (128,64):(64,1))"],
        _ if has(&["layout"]) => &["(128,64):(64,1)"],
        _ if has(&["shape", "tiler"]) => &["(128, 64)"],
        _ if has(&["stage"]) => &["2"],
        _ => &["128", "?"],
    }
}
