//! The picture of the current statement.

use leptos::prelude::*;

#[component]
pub fn Picture() -> impl IntoView {}
