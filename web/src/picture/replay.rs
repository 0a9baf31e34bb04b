//! Replays a drawing's commands on a canvas, with edges on whole device pixels.

use tilescope_core::scene::{Anchor, Color, Command, Point, Rect, Style};
use wasm_bindgen::{Clamped, JsCast, JsValue};
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, ImageData, OffscreenCanvas};

pub(super) struct Painter {
    context: CanvasRenderingContext2d,
    /// Device pixels to a pixel.
    density: f64,
}

thread_local! {
    /// Holds one pixel for each cell, on its way to being scaled up.
    static CELLS: Option<OffscreenCanvas> = OffscreenCanvas::new(1, 1).ok();
}

impl Painter {
    /// Empties a canvas and gives it a size.
    pub fn clear(canvas: &HtmlCanvasElement, size: Point, density: f64) -> Option<Self> {
        let [width, height] = size.map(|side| (side * density).round() as u32);
        if (canvas.width(), canvas.height()) != (width, height) {
            canvas.set_width(width);
            canvas.set_height(height);
        }
        let context: CanvasRenderingContext2d = canvas.get_context("2d").ok()??.unchecked_into();
        context.reset_transform().ok()?;
        context.clear_rect(0.0, 0.0, width.into(), height.into());
        Some(Self { context, density })
    }

    /// An offscreen canvas has every member that is used here, so one set of bindings serves both.
    pub fn offscreen(canvas: &OffscreenCanvas, size: Point, density: f64) -> Option<Self> {
        Self::clear(canvas.unchecked_ref(), size, density)
    }

    pub fn replay(&self, commands: &[Command], [x, y]: Point) {
        let density = self.density;
        _ = self.context.set_transform(density, 0.0, 0.0, density, x * density, y * density);
        self.context.set_image_smoothing_enabled(false);
        for command in commands {
            _ = self.run(command);
        }
    }

    /// The middle of the device pixels that a line of this width covers.
    fn snap(&self, point: Point, width: f64) -> Point {
        point.map(|at| ((at - width / 2.0) * self.density).round() / self.density + width / 2.0)
    }

    /// Starts a path in a colour, and gives the line's width in whole device pixels.
    fn begin_stroke(&self, color: Color, width: f64) -> f64 {
        let whole = (width * self.density).round().max(1.0) / self.density;
        self.context.set_stroke_style_str(&format!(
            "{color}{:02x}",
            ((width / whole).min(1.0) * 255.0) as u8
        ));
        self.context.set_line_width(whole);
        self.context.begin_path();
        whole
    }

    fn begin_fill(&self, color: Color) {
        self.context.set_fill_style_str(&color.to_string());
        self.context.begin_path();
    }

    fn rectangle(&self, rect: &Rect, radius: f64, width: f64) -> Result<(), JsValue> {
        let ([x, y], [right, bottom]) = (self.snap(rect.at, width), self.snap(rect.end(), width));
        self.context.round_rect_with_f64(x, y, right - x, bottom - y, radius)
    }

    fn polyline(&self, points: &[Point], width: f64) {
        for (index, &point) in points.iter().enumerate() {
            let [x, y] = self.snap(point, width);
            if index == 0 { self.context.move_to(x, y) } else { self.context.line_to(x, y) }
        }
    }

    fn run(&self, command: &Command) -> Result<(), JsValue> {
        let context = &self.context;
        match command {
            Command::Clip(rect) => {
                context.save();
                context.begin_path();
                self.rectangle(rect, 0.0, 0.0)?;
                context.clip();
            }
            Command::Unclip => context.restore(),
            Command::Cells { rect, columns, colors } => self.cells(rect, *columns, colors)?,
            Command::Fill { rect, radius, color } => {
                self.begin_fill(*color);
                self.rectangle(rect, *radius, 0.0)?;
                context.fill();
            }
            Command::Stroke { rect, radius, color, width } => {
                self.rectangle(rect, *radius, self.begin_stroke(*color, *width))?;
                context.stroke();
            }
            Command::Lines { segments, color, width } => {
                let width = self.begin_stroke(*color, *width);
                // Many short paths are drawn much faster than one that spans the picture.
                for segment in segments {
                    context.begin_path();
                    self.polyline(segment, width);
                    context.stroke();
                }
            }
            Command::Triangles { corners, color } => {
                self.begin_fill(*color);
                corners.iter().for_each(|triangle| self.polyline(triangle, 0.0));
                context.fill();
            }
            Command::Text { spans, style } => self.text(spans, style)?,
        }
        Ok(())
    }

    /// One pixel for each cell, scaled up.
    fn cells(&self, rect: &Rect, columns: usize, colors: &[Color]) -> Result<(), JsValue> {
        let bytes: Vec<[u8; 4]> = colors.iter().map(|&Color([r, g, b])| [r, g, b, 255]).collect();
        let image =
            ImageData::new_with_u8_clamped_array(Clamped(bytes.as_flattened()), columns as u32)?;
        let small = CELLS.with(Clone::clone).ok_or(JsValue::NULL)?;
        let size = [image.width().into(), image.height().into()];
        Self::offscreen(&small, size, 1.0)
            .ok_or(JsValue::NULL)?
            .context
            .put_image_data(&image, 0.0, 0.0)?;
        let ([x, y], [width, height]) = (rect.at, rect.size);
        self.context.draw_image_with_offscreen_canvas_and_dw_and_dh(&small, x, y, width, height)
    }

    fn text(&self, spans: &[(Point, String)], style: &Style) -> Result<(), JsValue> {
        let (context, (weight, family)) = (&self.context, style.face.css());
        let tenths = (style.size * 10.0) as u32;
        context.set_font(&format!("{weight} {}.{}px {family}", tenths / 10, tenths % 10));
        context.set_fill_style_str(&style.color.to_string());
        context.set_text_align(match style.anchor {
            Anchor::Start => "left",
            Anchor::Middle | Anchor::Turned => "center",
            Anchor::End => "right",
        });
        for &([x, y], ref text) in spans {
            if style.anchor == Anchor::Turned {
                context.save();
                context.transform(0.0, -1.0, 1.0, 0.0, x, y)?;
                context.fill_text(text, 0.0, style.baseline())?;
                context.restore();
            } else {
                context.fill_text(text, x, self.snap([x, y + style.baseline()], 0.0)[1])?;
            }
        }
        Ok(())
    }
}
