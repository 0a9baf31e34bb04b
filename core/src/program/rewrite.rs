//! Turns "this operand should have that value" into an edit of its definition, in the source's own spelling.

use serde::{Deserialize, Serialize};

use crate::algebra::{Inner, Iter, Stage, Tensor};
use crate::diagnostic::{Fix, Span};
use crate::ops::{FromValue, Value};
use crate::syntax::{Argument, Expr, Form, Language, Pattern, Spelling, Statement, spell_inline};

/// Calls whose second operand is the layout of the tensor that they make.
const TENSOR_MAKERS: &[&str] = &["smem", "gmem", "make_view", "make_tensor"];

/// A better value for the expression at `span`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Proposal {
    pub label: String,
    pub span: Span,
    pub old: Value,
    pub new: Value,
}

/// The fix for the expression at `span` in the last of `statements`.
pub(super) fn fix(
    text: &str,
    statements: &[Statement],
    span: Span,
    proposal: &Proposal,
) -> Option<Fix> {
    let (mut statement, mut before) = statements.split_last()?;
    let mut expr = find(statement.value.as_ref().ok()?, span)?;
    while let Some((index, value)) = definition(expr, before) {
        (statement, before, expr) = (&before[index], &before[..index], value);
    }
    let (mut old, mut new) = (proposal.old.clone(), proposal.new.clone());
    if let Some((layout, tensors)) = layout_operand(expr)
        .zip(tensors(&old, &new))
        .filter(|(_, [old, new])| same_buffer(old, new))
    {
        // A layout that has a name may serve other tensors too, so it is changed only here.
        (expr, old, new) =
            (layout, tensors[0].without_iter().into(), tensors[1].without_iter().into());
    }
    let (written, whole) = (&text[expr.span.range()], &text[statement.span.range()]);
    let spelling = match (&expr.form, statement.language) {
        (Form::Layout(..) | Form::Compose(_), _) => Spelling::Notation,
        (Form::Type(_), _) => Spelling::Mlir,
        (_, Language::Cpp) => Spelling::Cpp,
        _ if whole.contains("cute.") => Spelling::Dsl,
        _ if whole.contains("fx.") => Spelling::Fly,
        _ => Spelling::Notation,
    };
    let replacement = swizzled(&old, &new, written, expr, spelling)
        .or_else(|| spell_inline(&new, spelling).ok())?;
    // In `using T = Layout<..>;` a type must stay a type.
    let is_type =
        spelling == Spelling::Cpp && whole.starts_with("using") && !whole.contains("decltype");
    Some(Fix::replace(
        &proposal.label,
        expr.span,
        if is_type { format!("decltype({replacement})") } else { replacement },
    ))
}

fn find<'e, 'a>(expr: &'e Expr<'a>, span: Span) -> Option<&'e Expr<'a>> {
    if expr.span == span {
        return Some(expr);
    }
    let mut found = None;
    expr.form.for_each_child(&mut |child| {
        if child.span.start <= span.start && span.end <= child.span.end {
            found = find(child, span);
        }
    });
    found
}

/// The statement that gave the variable `expr` its value, unless that was by unpacking.
fn definition<'e, 'a>(expr: &Expr, before: &'e [Statement<'a>]) -> Option<(usize, &'e Expr<'a>)> {
    let name = expr.path()?.join(".");
    let binds = |statement: &Statement| {
        statement.targets.iter().any(|target| target.names().contains(&&*name))
    };
    let index = before.iter().rposition(binds)?;
    let value = before[index]
        .value
        .as_ref()
        .ok()
        .filter(|_| matches!(before[index].targets[..], [Pattern::Name(_)]))?;
    match &value.form {
        Form::Call(callee, arguments) if callee.last_name() == Some("decltype") => {
            Some((index, &arguments.first()?.value))
        }
        _ => Some((index, value)),
    }
}

fn layout_operand<'e, 'a>(expr: &'e Expr<'a>) -> Option<&'e Expr<'a>> {
    let Form::Call(callee, arguments) = &expr.form else { return None };
    let is_layout = |(place, argument): &(usize, &Argument)| {
        argument.keyword.map_or(*place == 1, |(keyword, _)| keyword == "layout")
    };
    let has_stride = arguments.get(2).is_some_and(|third| third.keyword.is_none());
    let (_, layout) = arguments.iter().enumerate().find(is_layout)?;
    (TENSOR_MAKERS.contains(&callee.last_name()?) && !has_stride).then_some(&layout.value)
}

fn tensors(old: &Value, new: &Value) -> Option<[Tensor; 2]> {
    Some([Tensor::from_value(old).ok()??, Tensor::from_value(new).ok()??])
}

fn same_buffer(old: &Tensor, new: &Tensor) -> bool {
    old.iter != Iter::Bare && old.iter == new.iter
}

/// Where `new` only puts a swizzle on `old`, the user's own text with the swizzle around it.
fn swizzled(
    old: &Value,
    new: &Value,
    written: &str,
    expr: &Expr,
    spelling: Spelling,
) -> Option<String> {
    let (Value::Layout(layout), Value::Tensor(tensor)) = (old, new) else { return None };
    let [Stage { inner: Inner::Swizzle(swizzle), offset, on_bytes: None }] = &tensor.stages[..]
    else {
        return None;
    };
    let is_shape = matches!(expr.form, Form::Tuple(_) | Form::Int(_) | Form::Choice(..))
        || ["make_shape", "Shape"]
            .iter()
            .any(|shape| written.trim_start_matches("cute::").starts_with(shape));
    if is_shape || tensor.iter != Iter::Bare || tensor.layout != **layout || *offset != 0.into() {
        return None;
    }
    let swizzle = spell_inline(&Value::Swizzle(*swizzle), spelling).ok()?;
    Some(match spelling {
        Spelling::Notation => format!("{swizzle} o 0 o {written}"),
        Spelling::Fly => format!("fx.make_composed_layout({swizzle}, {written})"),
        Spelling::Dsl => format!("cute.make_composed_layout({swizzle}, 0, {written})"),
        Spelling::Cpp if written.ends_with('>') => format!("composition({swizzle}, {written}{{}})"),
        Spelling::Cpp => format!("composition({swizzle}, {written})"),
        Spelling::Mlir => return None,
    })
}
