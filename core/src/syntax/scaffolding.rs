//! The lines around layout expressions that a paste brings along, which are passed over.

use super::ast::Owner;
use super::lexer::Kind;
use super::reader::{Evidence, Reader};

/// How deeply structs and namespaces may nest and still own their members.
const MAX_OWNERS: usize = 16;

impl Reader<'_> {
    /// Skips one import, decorator, heading, brace or message, if one is at the cursor.
    pub(super) fn pass_over(&mut self) -> bool {
        let at = self.place.at;
        let (word, next) = (self.word(), self.ahead(1));
        let names = next.kind == Kind::Name && next.indent.is_none();
        let (end, evidence) = match self.peek().kind {
            Kind::Mark(b';' | b'{' | b'}') => (Some(at + 1), None),
            Kind::Mark(b'@') if names => (self.end_of_heading(at), Some(Evidence::Python)),
            Kind::Mark(b'+') | Kind::Number => (self.end_of_table_row(at), None),
            Kind::Text if next.indent.is_some() => (Some(at + 1), None),
            Kind::Name => match word {
                "import" | "from" if names => {
                    self.note_alias();
                    (self.end_of_heading(at), Some(Evidence::Python))
                }
                "def" if names => (self.end_of_heading(at), Some(Evidence::Python)),
                "class" if names => (self.end_of_heading(at), None),
                "using"
                    if names && !self.marks_at(at + 2, "=") && self.ahead(2).indent.is_none() =>
                {
                    (self.end_of_heading(at), Some(Evidence::Cpp))
                }
                "namespace" | "struct" if names || next.kind == Kind::Mark(b'{') => {
                    (self.end_of_heading(at), Some(Evidence::Cpp))
                }
                "template" if self.marks_at(at + 1, "<") => {
                    (self.after_template(at + 1), Some(Evidence::Cpp))
                }
                "public" | "private" | "protected" if self.marks_at(at + 1, ":") => {
                    (Some(at + 2), None)
                }
                "pass" | "return" | "CUTE_UNROLL" | "CUTE_NO_UNROLL" | "CUTLASS_PRAGMA_UNROLL"
                    if next.indent.is_some() || next.kind == Kind::Mark(b';') =>
                {
                    (Some(at + 1), None)
                }
                "return" if self.spelled(&next) == "0" && self.marks_at(at + 2, ";") => {
                    (Some(at + 2), None)
                }
                _ => match self.end_of_message(at) {
                    Some(end) => (Some(end), None),
                    None => (self.end_of_function_heading(at), Some(Evidence::Cpp)),
                },
            },
            _ => (None, None),
        };
        let Some(end) = end else { return false };
        match word {
            "template" => self.queue_defaults(at, end),
            "struct" | "class" | "namespace" => self.enter(at + 1, end),
            _ if evidence == Some(Evidence::Cpp) => self.queue_pointers(at, end),
            _ => {}
        }
        self.place.at = end;
        self.place.evidence = evidence.unwrap_or(self.place.evidence);
        true
    }

    /// Makes the name at `name_at` the owner of what the braces from `open` hold.
    fn enter(&mut self, name_at: usize, open: usize) {
        if self.marks_at(open, "{") && self.owners.len() < MAX_OWNERS && name_at < open {
            let mut depth = 0;
            let close = self.tokens[open..].iter().find(|token| {
                depth += i32::from(token.kind == Kind::Mark(b'{'))
                    - i32::from(token.kind == Kind::Mark(b'}'));
                depth == 0
            });
            let end = close.map_or(usize::MAX, |close| close.span.start);
            self.owners.push(Owner { name: self.name_at(name_at), end });
        }
    }

    /// Passes over the rows of numbers that `print_tensor` writes under its heading.
    pub(super) fn skip_data(&mut self) {
        loop {
            let (at, first) = (self.place.at, self.peek());
            let rest = self.tokens[at..].iter().take_while(|token| token.line == first.line);
            let is_data = rest.clone().all(|token| match token.kind {
                Kind::Number | Kind::Mark(b'+' | b'-' | b'=' | b'|') => true,
                Kind::Mark(b'(' | b',' | b')') => first.indent != Some(0),
                _ => matches!(self.spelled(token), "nan" | "inf"),
            });
            if !is_data || first.line > self.token(at - 1).line + 1 {
                return;
            }
            self.place.at += rest.count();
        }
    }

    /// The end of the line, or a `;` or `{` before it; brackets may run over lines.
    fn end_of_heading(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match self.token(at).kind {
                Kind::Mark(b'(' | b'[') => self.after_brackets(at)?,
                _ => at + 1,
            };
            let token = self.token(at);
            if token.indent.is_some() || matches!(token.kind, Kind::Mark(b';' | b'{')) {
                return Some(at);
            }
        }
    }

    /// Remembers `import a.b as c` and `from a import b as c`.
    fn note_alias(&mut self) {
        let Some(end) = self.end_of_heading(self.place.at) else { return };
        let words: Vec<_> = (self.place.at..end).map(|at| self.name_at(at)).collect();
        let has_several = (self.place.at..end).any(|at| self.marks_at(at, ","));
        if let [path @ .., "as", alias] = &words[..]
            && !has_several
        {
            let path = path.iter().copied().filter(|word| !matches!(*word, "" | "import" | "from"));
            self.aliases.push((alias, path.collect()));
        }
    }

    /// `print("text")` and `printf("\n")`, which show no value.
    fn end_of_message(&self, mut at: usize) -> Option<usize> {
        if matches!(self.name_at(at), "cute" | "fx" | "std") {
            at += if self.marks_at(at + 1, "::") { 3 } else { 2 };
        }
        let prints =
            matches!(self.name_at(at), "print" | "printf" | "puts") && self.marks_at(at + 1, "(");
        let close = at + 2 + usize::from(self.token(at + 2).kind == Kind::Text);
        (prints && self.marks_at(close, ")")).then_some(close + 1)
    }

    /// `__global__ void gemm(..)` or `int main()`: words, then parameters, then a body.
    fn end_of_function_heading(&self, start: usize) -> Option<usize> {
        let mut at = start;
        // An attribute may stand alone on a line above.
        let is_attribute = |word: &str| {
            word.starts_with("__") || word.starts_with("CUTE_") || word.starts_with("CUTLASS_")
        };
        while at < start + 40 && self.token(at).kind == Kind::Name {
            let word = self.name_at(at);
            if matches!(word, "if" | "for" | "while" | "else" | "return" | "switch") {
                return None;
            } else if self.marks_at(at + 1, "(") && word == "__launch_bounds__" {
                at = self.after_brackets(at + 1)?;
            } else if self.marks_at(at + 1, "(") {
                let after = self.after_brackets(at + 1).filter(|_| at > start)?;
                let after =
                    after + usize::from(matches!(self.name_at(after), "const" | "noexcept"));
                let is_void = self.name_at(at - 1) == "void";
                return (is_void || self.marks_at(after, "{")).then_some(after);
            } else if self.token(at + 1).indent.is_some()
                && !is_attribute(word)
                && !matches!(word, "void" | "static" | "auto")
            {
                return None;
            } else {
                at += 1;
            }
        }
        None
    }

    /// A line of the table that `print_layout` draws under a layout.
    fn end_of_table_row(&self, at: usize) -> Option<usize> {
        self.token(at).indent?;
        let cells = self.tokens[at + 1..].iter().take_while(|token| token.indent.is_none());
        let end = at + 1 + cells.clone().count();
        let drawn = cells
            .clone()
            .all(|token| matches!(token.kind, Kind::Number | Kind::Mark(b'+' | b'-' | b'|')));
        let is_rule = |at: usize| self.marks_at(at, "+--");
        (drawn && (is_rule(at) || is_rule(end))).then_some(end)
    }
}
