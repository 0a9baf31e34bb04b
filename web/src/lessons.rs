//! The course: its menu, and the panel with a lesson's text and question.

use leptos::prelude::*;
use tilescope_core::document::{Attempt, Check, Document, Lesson, Solution, Verdict};

use crate::browser::setting;
use crate::shelf::{File, LESSONS};
use crate::state::State;
use crate::topbar::{heading, item, menu};

/// The folder whose lessons begin every track. Each other folder is the rest of one.
const SHARED: &str = "basics";

#[derive(Clone, Copy, PartialEq)]
struct Step {
    track: &'static str,
    index: usize,
}

fn files(track: &str) -> impl Iterator<Item = &'static File> {
    LESSONS.iter().filter(move |file| file.folder == SHARED || file.folder == track)
}

impl Step {
    fn find(id: &str) -> Option<Self> {
        let (track, name) = id.split_once('/')?;
        let track = LESSONS.iter().find(|file| file.folder == track)?.folder;
        Some(Self { track, index: files(track).position(|file| file.name == name)? })
    }

    fn file(self) -> &'static File {
        files(self.track).nth(self.index).expect("a step is within its track")
    }

    fn id(self) -> String {
        format!("{}/{}", self.track, self.file().name)
    }

    fn lesson(self) -> Lesson {
        Lesson::read(self.file().text).expect("a test reads every lesson")
    }

    fn beside(self, by: isize) -> Option<Self> {
        let index =
            self.index.checked_add_signed(by).filter(|&index| index < files(self.track).count())?;
        Some(Self { index, ..self })
    }

    fn open(self, state: State) {
        state.open(
            Document { lesson: Some(self.id()), ..Document::new(self.lesson().source) },
            None,
        );
    }
}

/// The ids of the lessons that were answered, with spaces between.
#[derive(Clone, Copy)]
pub struct Progress(RwSignal<String>);

impl Progress {
    pub fn stored() -> Self {
        Self(setting("answered"))
    }

    fn has(self, step: Step) -> bool {
        self.0.read_untracked().split(' ').any(|id| id == step.id())
    }
}

#[component]
pub fn LessonMenu(progress: Progress) -> impl IntoView {
    let state = State::get();
    let items = move || {
        let mut items = Vec::new();
        let folders = LESSONS.chunk_by(|a, b| a.folder == b.folder).map(|files| files[0].folder);
        for track in folders.filter(|&folder| folder != SHARED) {
            items.push(heading(format!("{} track", track.to_uppercase())));
            items.extend((0..files(track).count()).map(|index| {
                let step = Step { track, index };
                let label = format!("{}. {}", index + 1, step.lesson().title);
                item(&label, if progress.has(step) { "done" } else { "" }, move || step.open(state))
            }));
        }
        items
    };
    menu("Lessons", Box::new(items))
}

/// Text in which code stands between backticks.
fn prose(text: &str) -> AnyView {
    let piece = |(index, text): (usize, &str)| match index % 2 {
        0 => text.to_owned().into_any(),
        _ => view! { <code>{text.to_owned()}</code> }.into_any(),
    };
    text.split('`').enumerate().map(piece).collect_view().into_any()
}

#[component]
pub fn LessonPanel(progress: Progress) -> impl IntoView {
    let state = State::get();
    let step = Memo::new(move |_| Step::find(state.lesson.read().as_ref()?));
    move || step.get().map(|step| untrack(|| panel(state, step, progress)))
}

fn with_attempt<T>(state: State, typed: &str, use_it: impl FnOnce(&Attempt) -> T) -> T {
    let (document, evaluation) = (state.document(), state.evaluation.get());
    use_it(&Attempt {
        document: &document,
        evaluation: &evaluation,
        typed,
        verified: state.verified.get(),
    })
}

fn panel(state: State, step: Step, progress: Progress) -> AnyView {
    let lesson = StoredValue::new(step.lesson());
    let Lesson { title, paragraphs, question, check, .. } = lesson.get_value();
    let (typed, submitted) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let selection =
        Memo::new(move |_| (state.view.read().selection.clone(), state.statement.get()));
    let verdict = Memo::new(move |_| {
        _ = selection.read();
        with_attempt(state, &submitted.read(), |attempt| lesson.read_value().judge(attempt))
    });
    let is_right = move || *verdict.read() == Verdict::Right;
    Effect::new(move |_| {
        if is_right() && !progress.has(step) {
            progress.0.update(|ids| *ids += &format!(" {}", step.id()));
        }
    });
    let feedback = move || match verdict.get() {
        Verdict::Open => prose(""),
        Verdict::Wrong(why) => prose(&why),
        Verdict::Right => view! { <b>"Right. "</b>{prose(&lesson.read_value().reason)} }.into_any(),
    };
    let show_me = move |_| {
        state.show_last_picture();
        match untrack(|| with_attempt(state, "", |attempt| lesson.read_value().solve(attempt))) {
            Some(Solution::Select(cell)) => state.view.write().selection = Some(cell),
            Some(Solution::Apply(fix)) => state.apply(&fix),
            Some(Solution::Type(number)) => {
                [typed, submitted].iter().for_each(|text| text.set(number.clone()))
            }
            None => state.notify("The program has changed too much; start over"),
        }
    };
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        submitted.set(typed.get_untracked());
    };
    let go = move |to: Option<Step>| {
        to.inspect(|to| to.open(state));
    };
    let place = format!(
        "{} · {} of {}",
        step.track.to_uppercase(),
        step.index + 1,
        files(step.track).count()
    );
    let (takes_number, needs_run) = (matches!(check, Check::Number(_)), check == Check::Run);
    view! {
        <section class="lesson" aria-label="Lesson">
            <div class="lesson-head">
                <h2>{title}</h2>
                <span>{place}</span>
                <button class="quiet" aria-label="Close the lesson" on:click=move |_| state.lesson.set(None)>"×"</button>
            </div>
            <div class="lesson-body" tabindex="0">
                {paragraphs.iter().map(|text| view! { <p>{prose(text)}</p> }).collect_view()}
                <div class="question" class:right=is_right>
                    <p>{prose(&question)}</p>
                    <form hidden=!takes_number on:submit=submit>
                        <input
                            aria-label="Your answer"
                            inputmode="numeric"
                            size="8"
                            prop:value=typed
                            on:input=move |event| typed.set(event_target_value(&event))
                        />
                        <button>"Check"</button>
                    </form>
                    <p class="feedback" role="status">{feedback}</p>
                </div>
            </div>
            <div class="lesson-foot">
                <button class="quiet" on:click=move |_| go(Some(step))>"Start over"</button>
                <button class="quiet" hidden=move || needs_run || is_right() on:click=show_me>"Show me"</button>
                <span />
                <button hidden=step.beside(-1).is_none() on:click=move |_| go(step.beside(-1))>"Back"</button>
                <button hidden=step.beside(1).is_none() class:primary=is_right on:click=move |_| go(step.beside(1))>"Next"</button>
            </div>
        </section>
    }
    .into_any()
}
