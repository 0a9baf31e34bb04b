//! The gallery of atoms: search the catalogue, draw an entry, or add it to the source.

use leptos::html;
use leptos::prelude::*;
use tilescope_core::algebra::Element;
use tilescope_core::diagnostic::Span;
use tilescope_core::document::{Change, Document};
use tilescope_core::hardware::catalogue::{Entry, Filter, Kind, search};
use tilescope_core::hardware::{Target, Vendor};

use crate::state::State;

/// The list grows by this many entries at a time.
const PAGE: usize = 60;
const KINDS: [(Kind, &str); 3] =
    [(Kind::Mma, "MMA"), (Kind::Copy, "Copy"), (Kind::Smem, "Shared memory")];
const VENDORS: [Vendor; 2] = [Vendor::Nvidia, Vendor::Amd];

fn shape_name([m, n, k]: [i64; 3]) -> String {
    format!("{m}x{n}x{k}")
}

/// A drop-down filter. `choose` gets the index of the option, or `None` for all.
fn choice(
    label: &'static str,
    options: Vec<String>,
    choose: Box<dyn Fn(Option<usize>)>,
) -> AnyView {
    let option =
        |(index, name): (usize, String)| view! { <option value=index.to_string()>{name}</option> };
    view! {
        <select aria-label=label on:change=move |event| choose(event_target_value(&event).parse().ok())>
            <option value="">{label}</option>
            {options.into_iter().enumerate().map(option).collect_view()}
        </select>
    }
    .into_any()
}

fn filters(filter: RwSignal<Filter>) -> Vec<AnyView> {
    let (mut types, mut shapes): (Vec<Element>, Vec<[i64; 3]>) = Default::default();
    for entry in search(&Filter::default()) {
        for element in entry.types {
            types.extend((!types.contains(&element)).then_some(element));
        }
        if let Some(shape) = entry.shape
            && let Err(place) = shapes.binary_search(&shape)
        {
            shapes.insert(place, shape);
        }
    }
    let architectures = Target::ALL.map(|target| format!("{target} {}", target.architecture()));
    vec![
        choice(
            "Vendor",
            VENDORS.map(|vendor| vendor.to_string()).into(),
            Box::new(move |at| {
                filter.write().vendor = at.map(|at| VENDORS[at]);
            }),
        ),
        choice(
            "Architecture",
            architectures.into(),
            Box::new(move |at| {
                filter.write().target = at.map(|at| Target::ALL[at]);
            }),
        ),
        choice(
            "Kind",
            KINDS.map(|(_, name)| name.into()).into(),
            Box::new(move |at| {
                filter.write().kind = at.map(|at| KINDS[at].0);
            }),
        ),
        choice(
            "Type",
            types.iter().map(Element::to_string).collect(),
            Box::new(move |at| {
                filter.write().element = at.map(|at| types[at]);
            }),
        ),
        choice(
            "Shape",
            shapes.iter().copied().map(shape_name).collect(),
            Box::new(move |at| {
                filter.write().shape = at.map(|at| shapes[at]);
            }),
        ),
    ]
}

/// The first of `preferred` that has the entry, else the entry's own first target.
fn target_for(entry: &Entry, preferred: [Option<Target>; 2]) -> Option<Target> {
    let has = |target: &Target| entry.targets.contains(target);
    preferred.into_iter().flatten().find(has).or(entry.targets.first().copied())
}

fn listing(state: State, filter: RwSignal<Filter>, entry: Entry) -> impl IntoView {
    let target = target_for(&entry, [filter.read_untracked().target, state.target.get_untracked()]);
    let facts = [
        entry.shape.map(shape_name).unwrap_or_default(),
        entry.types.iter().map(Element::to_string).collect::<Vec<_>>().join(" "),
        entry.targets.iter().map(|target| target.name()).collect::<Vec<_>>().join(" "),
        entry.detail,
    ];
    let facts = facts.into_iter().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ");
    let source = StoredValue::new(entry.source);
    let is_shown =
        move || source.with_value(|source| source == &***state.source.read()).to_string();
    let draw = move |_| state.open(Document { target, ..Document::new(source.get_value()) }, None);
    let append = move |_| {
        let text = state.source.get_untracked();
        let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
        let end = Span::new(text.len(), text.len());
        state.edit(Change::replace(&text, end, format!("{gap}{}", source.get_value())), false);
    };
    view! {
        <li>
            <button class="quiet" aria-current=is_shown on:click=draw>
                <code>{entry.name}</code>
                <small>{facts}</small>
            </button>
            <button class="quiet" title="Add to the end of the source" on:click=append>"Add"</button>
        </li>
    }
}

#[component]
pub fn Gallery(open: RwSignal<bool>) -> impl IntoView {
    let state = State::get();
    let filter = RwSignal::new(Filter::default());
    let entries = Memo::new(move |_| filter.with(search));
    let listed = RwSignal::new(PAGE);
    let search_box = NodeRef::<html::Input>::new();
    search_box.on_load(|search_box| _ = search_box.focus());
    Effect::watch(move || filter.track(), move |(), _, _| listed.set(PAGE), false);
    let list = move || {
        let entries = entries.read();
        entries
            .iter()
            .take(listed.get())
            .map(|entry| listing(state, filter, entry.clone()))
            .collect_view()
    };
    let count = move || match entries.read().len() {
        0 => "No atom matches".into(),
        1 => "1 atom".into(),
        count => format!("{count} atoms"),
    };
    view! {
        <section class="gallery" aria-label="Atoms" on:keydown=move |event| if event.key() == "Escape" { open.set(false) }>
            <div class="gallery-head">
                <input
                    type="search"
                    aria-label="Search the atoms"
                    placeholder="Search: mfma 16x16 f16, ldmatrix, m64n128k16…"
                    node_ref=search_box
                    on:input=move |event| filter.write().text = event_target_value(&event)
                />
                <span role="status">{count}</span>
                <button class="quiet" on:click=move |_| open.set(false)>"Close"</button>
            </div>
            <div class="gallery-filters">{filters(filter)}</div>
            <ul>
                {list}
                <li hidden=move || { entries.read().len() <= listed.get() }>
                    <button on:click=move |_| *listed.write() += PAGE>"Show more"</button>
                </li>
            </ul>
        </section>
    }
}
