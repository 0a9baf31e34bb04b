//! Makes an export's file in the worker, since a large one takes longer than a frame.

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;
use tilescope_core::diagnostic::{Error, Result};
use tilescope_core::document::Document;
use tilescope_core::program::Evaluation;
use tilescope_core::scene::{
    Command, Drawing, Export, Format, Rect, Scene, Theme, ViewState, Window,
};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, OffscreenCanvas};

use super::replay::Painter;
use crate::state::Drawn;
use crate::worker::Job;

/// The most pixels in a PNG, and along one side of it: what every browser's canvas holds.
const MAX_PIXELS: f64 = 16_000_000.0;
const MAX_SIDE: f64 = 16_000.0;

#[derive(Serialize, Deserialize)]
pub struct ExportJob {
    /// The statement that is drawn, and then any that it is compared with.
    evaluation: Evaluation,
    /// A document with the view, in the JSON of links: postcard cannot skip fields as that does.
    document: String,
    format: Format,
    theme: Theme,
    window: Option<Window>,
}

impl ExportJob {
    pub fn new(
        drawn: &Drawn,
        view: ViewState,
        format: Format,
        theme: Theme,
        window: Option<Window>,
    ) -> Self {
        let Evaluation { kind, target, ref rows } = *drawn.evaluation;
        let pinned = view.pinned.filter(|&row| row != drawn.row);
        let rows = [drawn.row]
            .into_iter()
            .chain(pinned)
            .filter_map(|row| rows.get(row).cloned())
            .collect();
        let view = ViewState { pinned: Some(1), ..view };
        let document = Document { view, ..Document::default() }.to_json();
        Self { evaluation: Evaluation { kind, target, rows }, document, format, theme, window }
    }

    async fn file(self) -> Result<Vec<u8>> {
        let Self { evaluation, document, format, theme, window } = self;
        let view = Document::from_json(document.as_bytes()).expect("the page wrote it").view;
        let scene = Scene::new(&evaluation, 0, &view)?;
        let export = Export { scene: &scene, view: &view, theme, window };
        if format != Format::Png {
            return Ok(export.write(format)?.into_bytes());
        }
        png(&export.drawing(format)?)
            .await
            .ok_or_else(|| Error::new("The browser could not make the PNG"))
    }
}

impl Job for ExportJob {
    const KIND: u8 = 2;
    type Reply = Result<ByteBuf>;

    async fn run(self, reply: &dyn Fn(Self::Reply)) {
        reply(self.file().await.map(ByteBuf::from));
    }
}

async fn png(drawing: &Drawing) -> Option<Vec<u8>> {
    let (canvas, [width, height]) = (OffscreenCanvas::new(1, 1).ok()?, drawing.size);
    let density = (MAX_PIXELS / (width * height)).sqrt().min(MAX_SIDE / width.max(height)).min(2.0);
    let painter = Painter::offscreen(&canvas, drawing.size, density)?;
    let rect = Rect::new(0.0, 0.0, width, height);
    painter.replay(&[Command::Fill { rect, radius: 0.0, color: drawing.paper }], [0.0; 2]);
    drawing.layers.iter().for_each(|(shift, commands)| painter.replay(commands, *shift));
    let blob: Blob = JsFuture::from(canvas.convert_to_blob().ok()?).await.ok()?.unchecked_into();
    Some(js_sys::Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?).to_vec())
}
