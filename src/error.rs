//! The one error type: a cause, and the place in a file when there is one.

use std::fmt;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong and where, worded for the person who has to fix it.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
    cause: String,
}

impl Error {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { file: None, line: None, column: None, cause: cause.to_string() }
    }

    pub(crate) fn io(action: &str, path: &Path, cause: &std::io::Error) -> Self {
        Self::failed_to(action, cause).in_file(path.display())
    }

    pub(crate) fn failed_to(action: &str, cause: &std::io::Error) -> Self {
        let cause = cause.to_string();
        let cause = cause.split(" (os error").next().unwrap_or_default().to_lowercase();
        Self::new(format!("cannot {action} it: {cause}"))
    }

    /// Names the file, unless a file nearer to the cause is already named.
    pub(crate) fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.file.get_or_insert_with(|| file.to_string());
        self
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub(crate) fn at(self, line: usize, column: usize) -> Self {
        Self { line: Some(line), column: Some(column), ..self }
    }

    /// Places the error at a byte offset of `text`.
    pub(crate) fn at_offset(self, text: &str, offset: usize) -> Self {
        let (line, column) = line_and_column(text, offset);
        self.at(line, column)
    }

    /// The file that is at fault, if there is one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// The line of the fault, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The column of the fault, from 1, in characters.
    pub fn column(&self) -> Option<usize> {
        self.column
    }

    /// What is wrong, without its place.
    pub fn cause(&self) -> &str {
        &self.cause
    }
}

/// Both count from 1, the column in characters.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let last_line = before.rsplit('\n').next().unwrap_or_default();
    (before.matches('\n').count() + 1, last_line.chars().count() + 1)
}

/// "; did you mean `x`?" for the closest of `known`, or a list of them when none is close.
pub fn suggestion<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    let typed: String = typed.to_lowercase().chars().take(40).collect();
    // One slip of the fingers beats any other likeness.
    let likeness = |name: &str| {
        if strsim::damerau_levenshtein(&typed, name) <= 1 { 1.0 } else { strsim::jaro_winkler(&typed, name) }
    };
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) > 0.7 => format!("; did you mean `{nearest}`?"),
        _ => format!("; the choices are {}", known.join(", ")),
    }
}

/// A user's text cut to a length that suits a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_string(),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = self.file.as_ref().map(|file| format!("{file}: ")).unwrap_or_default();
        let place = match (self.line, self.column) {
            (Some(line), Some(column)) => format!("line {line}, column {column}: "),
            (Some(line), None) => format!("line {line}: "),
            _ => String::new(),
        };
        f.write_str(&printable(&format!("{file}{place}{}", self.cause)))
    }
}

/// A stranger's file must not be able to send escape sequences to a terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

impl std::error::Error for Error {}

/// Returns early with a formatted [`Error`].
macro_rules! bail {
    ($($format:tt)*) => { return Err($crate::error::Error::new(format!($($format)*))) };
}
pub(crate) use bail;
