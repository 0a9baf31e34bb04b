//! The worker's side: takes jobs and posts their replies.

use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use super::{Evaluate, Job};
use crate::picture::ExportJob;
use crate::run::KernelJob;

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &JsValue) {
    scope().post_message(message).expect("bytes and strings can be posted");
}

async fn run<J: Job>(bytes: &[u8]) {
    let job: J = postcard::from_bytes(bytes).expect("the page runs this same code");
    let reply = |reply| {
        let bytes = postcard::to_allocvec(&reply).expect("a reply is plain data");
        post(&Uint8Array::from(&bytes[..]));
    };
    job.run(&reply).await;
}

async fn dispatch(message: Vec<u8>) {
    match message[0] {
        Evaluate::KIND => run::<Evaluate>(&message[1..]).await,
        KernelJob::KIND => run::<KernelJob>(&message[1..]).await,
        ExportJob::KIND => run::<ExportJob>(&message[1..]).await,
        kind => unreachable!("no job is of kind {kind}"),
    }
    post(&JsValue::NULL);
}

pub fn serve() {
    std::panic::set_hook(Box::new(|panic| post(&format!("tilescope has a bug: {panic}").into())));
    let on_message = Closure::<dyn Fn(_)>::new(|event: MessageEvent| {
        wasm_bindgen_futures::spawn_local(dispatch(
            event.data().unchecked_into::<Uint8Array>().to_vec(),
        ));
    });
    scope().set_onmessage(Some(on_message.into_js_value().unchecked_ref()));
}
