//! A row as one line of JSON, the contract of `tilescope eval --json`.

use serde_json::{Map, Value as Json, json};

use super::evaluation::{Outcome, Row};
use crate::algebra::{Int, Stretch, Tensor};
use crate::diagnostic::Fix;
use crate::ops::{FromValue, Value};

/// How many offsets `data` lists.
const LISTED_OFFSETS: i64 = 256;

impl Row {
    pub fn json(&self) -> String {
        let mut fields = vec![("line", json!(self.line))];
        fields.extend(self.name.as_ref().map(|name| ("name", json!(name))));
        let (mut notes, mut fixes) = (self.notes.clone(), &self.fixes);
        match &self.outcome {
            Outcome::Value(value) => {
                fields.push(("value", json!(value.to_string())));
                fields.extend(data(value).map(|data| ("data", data)));
            }
            Outcome::Error(error) => {
                fields.push(("error", json!(error.message)));
                fields.extend(error.span.map(|span| ("span", json!([span.start, span.end]))));
                notes.extend(error.notes.iter().cloned());
                fixes = &error.fixes;
            }
            Outcome::Pending => fields.push(("pending", json!(true))),
        }
        fields.push(("notes", json!(notes)));
        if !self.warnings.is_empty() {
            fields.push((
                "warnings",
                self.warnings.iter().map(|warning| warning.message.clone()).collect(),
            ));
        }
        if !fixes.is_empty() {
            fields.push(("fixes", fixes.iter().map(fix).collect()));
        }
        let fields: Vec<_> =
            fields.iter().map(|(key, value)| format!("\"{key}\": {value}")).collect();
        format!("{{{}}}", fields.join(", "))
    }
}

fn fix(fix: &Fix) -> Json {
    let edits: Json = fix
        .edits
        .iter()
        .map(|edit| json!({"span": [edit.span.start, edit.span.end], "text": edit.text}))
        .collect();
    json!({"label": fix.label, "edits": edits})
}

/// For several results, that of the last.
fn data(value: &Value) -> Option<Json> {
    match value {
        Value::List(results) => data(results.last()?),
        Value::Layout(_) | Value::Tensor(_) => tensor_data(&Tensor::from_value(value).ok()??),
        Value::Owners(found) => {
            let owners: Json =
                found.owners.iter().map(|owner| json!([owner.thread, owner.value])).collect();
            Some(json!({"owners": owners}))
        }
        Value::Banks(report) => Some(json!({
            "ways": report.total.ways,
            "wavefronts": report.total.wavefronts,
            "ideal": report.total.ideal,
            "rule": report.weakest_rule().map(|rule| rule.confidence.to_string()),
        })),
        Value::Coalescing(report) => Some(json!({
            "touched": report.fetches.iter().map(|fetch| fetch.touched).sum::<i64>(),
            "needed": report.fetches.iter().map(|fetch| fetch.needed).sum::<i64>(),
            "widest_bits": report.fetches.iter().map(|fetch| fetch.widest_bits).min(),
        })),
        Value::Coverage(coverage) => Some(json!({
            "unheld": coverage.unheld,
            "repeated": coverage.repeated,
            "outside": coverage.outside,
            "copies": coverage.copies,
        })),
        Value::Subset(set) => {
            let set = crate::ops::abridged(set);
            let int = |int: &Int| int.as_static().map_or_else(|| json!(int.formula()), Json::from);
            let each =
                |field: fn(&Stretch) -> &Int| set.dims.iter().map(field).map(int).collect::<Json>();
            Some(json!({
                "offsets": each(|dim| &dim.offset),
                "sizes": each(|dim| &dim.size),
                "strides": each(|dim| &dim.stride),
                "root": set.root.iter().map(int).collect::<Json>(),
            }))
        }
        Value::Linear(layout) => {
            let bases =
                layout.bases().into_iter().map(|(name, bases)| (name.to_string(), json!(bases)));
            Some(json!({"bases": bases.collect::<Map<_, _>>()}))
        }
        _ => None,
    }
}

fn tensor_data(tensor: &Tensor) -> Option<Json> {
    if !tensor.layout.is_static() {
        return None;
    }
    let mut data = Map::new();
    data.insert("layout".into(), json!(tensor.layout.to_string()));
    if let Some(base) = tensor.finish(0.into()).ok().filter(|_| !tensor.is_plain()) {
        data.insert("base".into(), json!(base.to_string()));
    }
    if let Ok(map) = tensor.compile() {
        data.insert(
            "offsets".into(),
            (0..map.size().min(LISTED_OFFSETS)).map(|index| map.at(index)).collect(),
        );
    }
    Some(data.into())
}
