//! Work that must not hold up the page. A job goes to a worker as its kind and its postcard
//! bytes. Back come bytes for each reply, then `null` when it is done, or a string if it failed.

mod evaluate;
mod serve;

use std::rc::Rc;

pub use evaluate::{Evaluate, Part};
use js_sys::Uint8Array;
use leptos::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
pub use serve::serve;
use wasm_bindgen::prelude::*;
use web_sys::{MessageEvent, WorkerOptions, WorkerType};

pub trait Job: Serialize + DeserializeOwned + 'static {
    /// Tells the jobs apart in `serve`.
    const KIND: u8;
    type Reply: Serialize + DeserializeOwned;

    /// Runs in the worker.
    async fn run(self, reply: &dyn Fn(Self::Reply));
}

pub enum Event<Reply> {
    Reply(Reply),
    Done,
    Failed(String),
}

type Listener = Rc<dyn Fn(Event<Vec<u8>>)>;

struct Thread {
    worker: web_sys::Worker,
    _on_event: Closure<dyn Fn(web_sys::Event)>,
}

impl Drop for Thread {
    fn drop(&mut self) {
        self.worker.set_onmessage(None);
        self.worker.set_onerror(None);
        self.worker.terminate();
    }
}

/// Runs one job at a time, on a thread that starts when it is first needed.
#[derive(Clone, Copy)]
pub struct Worker {
    thread: StoredValue<Option<Thread>, LocalStorage>,
    /// Present while a job runs.
    listener: StoredValue<Option<Listener>, LocalStorage>,
}

impl Worker {
    pub fn new() -> Self {
        Self { thread: StoredValue::new_local(None), listener: StoredValue::new_local(None) }
    }

    /// Starts `job` in place of any that is running.
    pub fn start<J: Job>(self, job: J, on_event: impl Fn(Event<J::Reply>) + 'static) {
        let bytes = postcard::to_allocvec(&(J::KIND, job)).expect("a job is plain data");
        let listener = move |event| {
            on_event(match event {
                Event::<Vec<u8>>::Reply(bytes) => postcard::from_bytes(&bytes)
                    .map_or_else(|error| Event::Failed(error.to_string()), Event::Reply),
                Event::Done => Event::Done,
                Event::Failed(cause) => Event::Failed(cause),
            });
        };
        self.send(&bytes, Rc::new(listener));
    }

    /// Stops the running job, if any, by ending its thread. It sends no more events.
    pub fn cancel(self) {
        if self.listener.write_value().take().is_some() {
            self.thread.set_value(None);
        }
    }

    fn send(self, job: &[u8], listener: Listener) {
        self.cancel();
        self.listener.set_value(Some(listener));
        let kept = self.thread.write_value().take();
        let sent = kept.map_or_else(|| self.spawn(), Ok).and_then(|thread| {
            thread.worker.post_message(&Uint8Array::from(job))?;
            self.thread.set_value(Some(thread));
            Ok(())
        });
        if sent.is_err() {
            self.deliver(Event::Failed("the browser would not start a worker".into()));
        }
    }

    fn spawn(self) -> Result<Thread, JsValue> {
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let worker = web_sys::Worker::new_with_options("worker.js", &options)?;
        let on_event = Closure::<dyn Fn(_)>::new(move |event: web_sys::Event| {
            self.deliver(match event.dyn_ref::<MessageEvent>().map(MessageEvent::data) {
                None => Event::Failed("the worker stopped".into()),
                Some(data) if data.is_null() => Event::Done,
                Some(data) => match data.as_string() {
                    Some(cause) => Event::Failed(cause),
                    None => Event::Reply(data.unchecked_into::<Uint8Array>().to_vec()),
                },
            });
        });
        worker.set_onmessage(Some(on_event.as_ref().unchecked_ref()));
        worker.set_onerror(Some(on_event.as_ref().unchecked_ref()));
        worker.post_message(&wasm_bindgen::module())?;
        Ok(Thread { worker, _on_event: on_event })
    }

    fn deliver(self, event: Event<Vec<u8>>) {
        let Some(listener) = self.listener.get_value() else { return };
        match event {
            Event::Reply(_) => {}
            Event::Done => self.listener.set_value(None),
            Event::Failed(_) => self.cancel(),
        }
        listener(event);
    }
}
