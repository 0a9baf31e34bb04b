//! The source as an editor needs it: by lines, and a part at a time.

use std::ops::{Deref, Range};

use crate::diagnostic::Span;

/// The most text that the browser's text area is given; it lays out all that it holds.
const WINDOW_BYTES: usize = 96 << 10;
/// The lines that a window has on either side of its middle one.
const WINDOW_MARGIN: usize = 100;

/// A source with an index of its lines, which are counted from 0 and end in `\n` alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Text {
    text: String,
    line_starts: Vec<usize>,
}

impl Default for Text {
    fn default() -> Self {
        Self { text: String::new(), line_starts: vec![0] }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Text {
    /// `text` as a text area would hold it: no byte-order mark, and `\n` for each kind of line end.
    pub fn normalize(text: &str) -> String {
        let text = text.trim_start_matches('\u{feff}');
        if text.contains('\r') {
            text.replace("\r\n", "\n").replace('\r', "\n")
        } else {
            text.into()
        }
    }

    /// This text with `span` replaced. Only the new part is searched for line ends.
    #[must_use]
    pub fn edited(&self, span: Span, inserted: &str) -> Self {
        let mut line_starts = self.line_starts[..=self.line_of(span.start)].to_vec();
        line_starts.extend(inserted.match_indices('\n').map(|(at, _)| span.start + at + 1));
        let later = &self.line_starts[self.line_of(span.end) + 1..];
        line_starts
            .extend(later.iter().map(|start| start - span.end + span.start + inserted.len()));
        Self { text: [&self[..span.start], inserted, &self[span.end..]].concat(), line_starts }
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// A line without its end. Past the last line comes the last.
    pub fn line(&self, line: usize) -> Span {
        let line = line.min(self.line_count() - 1);
        let end = self.line_starts.get(line + 1).map_or(self.len(), |next| next - 1);
        Span::new(self.line_starts[line], end)
    }

    /// The text of `lines`, cut off after `most` bytes.
    pub fn lines(&self, lines: Range<usize>, most: usize) -> Span {
        let start = self.line(lines.start).start;
        let end = self.line(lines.end.saturating_sub(1).max(lines.start)).end;
        Span::new(start, self.floor_char_boundary(end.min(start + most)))
    }

    /// The columns that `span` takes, if it starts a line; tabs stop at every fourth.
    pub fn columns(&self, span: Span) -> usize {
        self[span.range()].chars().fold(0, advance)
    }

    /// The offset of the character that covers `column` of `line`, if there is one.
    pub fn offset_at(&self, line: usize, column: usize) -> Option<usize> {
        let (span, mut reached) = (self.line(line), 0);
        let (at, _) = self[span.range()].char_indices().find(|&(_, c)| {
            reached = advance(reached, c);
            reached > column
        })?;
        (line < self.line_count()).then_some(span.start + at)
    }

    /// The part to give the text area while `line` is in view: all, unless the text is large.
    pub fn window(&self, line: usize) -> Span {
        if self.len() <= WINDOW_BYTES {
            return Span::new(0, self.len());
        }
        let reach = self.line_of(self.line(line).start.saturating_sub(WINDOW_BYTES / 2));
        let reach =
            if reach == 0 && self.line(line).start <= WINDOW_BYTES / 2 { 0 } else { reach + 1 };
        let first = line.saturating_sub(WINDOW_MARGIN).max(reach).min(line);
        self.lines(first..line + WINDOW_MARGIN + 1, WINDOW_BYTES)
    }

    /// The offset that lies `units` UTF-16 units, which browsers count in, into `span`.
    pub fn offset_after(&self, span: Span, units: u32) -> usize {
        let mut left = i64::from(units);
        let past = self[span.range()].char_indices().find(|(_, c)| {
            left -= c.len_utf16() as i64;
            left < 0
        });
        past.map_or(span.end, |(at, _)| span.start + at)
    }

    /// The inverse of [`Self::offset_after`]; an offset outside `span` gives its nearer end.
    pub fn units_before(&self, span: Span, offset: usize) -> u32 {
        let end = self.floor_char_boundary(offset.clamp(span.start, span.end));
        self[span.start..end].chars().map(|c| c.len_utf16() as u32).sum()
    }
}

/// The column after `c`.
fn advance(column: usize, c: char) -> usize {
    match c {
        '\t' => column / 4 * 4 + 4,
        // East Asian characters and emoji are two columns wide.
        '\u{2e80}'.. => column + 2,
        _ => column + 1,
    }
}
