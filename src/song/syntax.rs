//! TOML's errors, in a musician's words.

use crate::error::{Error, excerpt, suggestion};
use crate::typography;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde::{Deserialize, Deserializer};

pub const BACKSLASH_ADVICE: &str = "between \" quotes a \\ changes the letter after it; write a path with /, or put the text between ' quotes";

/// Reads one of a setting's words, such as "nes" or "NES".
pub fn any_case<'de, D: Deserializer<'de>, T: DeserializeOwned>(from: D) -> Result<T, D::Error> {
    T::deserialize(String::deserialize(from)?.to_lowercase().into_deserializer())
}

/// For text that is not TOML at all. Its cause is often on the error's line, or before it, and not where the
/// parser gave up.
pub fn syntax_error(error: &toml::de::Error, text: &str) -> Error {
    let at = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
    let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let fault = |cause: &str, at: usize| Error::new(cause).at_offset(text, at);
    let mut start = 0;
    for earlier in text[..line_start + line.len()].split_inclusive('\n') {
        if typography::is_fence(earlier) {
            return fault(typography::FENCE_ADVICE, start);
        }
        let substitute =
            earlier.char_indices().find_map(|(offset, c)| Some((offset, typography::advice(c)?)));
        if let Some((offset, advice)) =
            substitute.filter(|_| !is_toml(earlier) && is_toml(&typography::repair(earlier)))
        {
            return fault(&advice, start + offset);
        }
        start += earlier.len();
    }
    if error.message().contains("multi-line") && text[at..].trim().is_empty() {
        let opening =
            ["'''", "\"\"\""].into_iter().filter_map(|quotes| Some((text.rfind(quotes)?, quotes))).max();
        if let Some((start, quotes)) = opening {
            return match text[start..].find(['‘', '’', '“', '”']) {
                Some(curly) => fault(
                    &format!("these quotes are curly, so they do not close the {quotes}"),
                    start + curly,
                ),
                None => {
                    fault(&format!("this {quotes} is never closed; put {quotes} after the last row"), start)
                }
            };
        }
    }
    let value = line.split_once('=').map_or("", |(_, value)| value.trim());
    if ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word) && value != *word) {
        return fault("true and false are written in lowercase", at);
    }
    if text[at..].starts_with(',') && text[..at].ends_with(|c: char| c.is_ascii_digit()) {
        return fault("a decimal is written with a point, as in 133.5", at);
    }
    if line.contains('\\') && ["escape", "unicode"].iter().any(|word| error.message().contains(word)) {
        return fault(&format!("{BACKSLASH_ADVICE}; between ''' quotes a \\ needs no escape"), at);
    }
    toml_error(error, text)
}

/// A line with a key and its value, or with the start of a grid.
fn is_toml(line: &str) -> bool {
    let parses = |ending: &str| format!("{line}{ending}").parse::<toml::Table>().is_ok();
    line.contains('=') && (parses("") || parses("'''"))
}

/// For TOML with a wrong key or value.
pub fn toml_error(error: &toml::de::Error, text: &str) -> Error {
    toml_error_among(error, text, Vec::new())
}

/// `more_keys` would have been right too, besides those that the error lists.
pub fn toml_error_among(error: &toml::de::Error, text: &str, more_keys: Vec<&str>) -> Error {
    Error::new(reword(error.message(), &more_keys)).at_offset(text, error.span().map_or(0, |span| span.start))
}

fn reword(message: &str, more_keys: &[&str]) -> String {
    let unknown = |prefix: &str, noun: &str| {
        let (typed, known) = message.strip_prefix(prefix)?.rsplit_once("`, expected ")?;
        let advice = suggestion(typed, more_keys.iter().copied().chain(known.split('`').skip(1).step_by(2)));
        Some(format!("unknown {noun} `{}`{advice}", excerpt(typed)))
    };
    if let Some(reworded) =
        unknown("unknown field `", "key").or_else(|| unknown("unknown variant `", "choice"))
    {
        return reworded;
    }
    let (found, wanted) = message.rsplit_once(", expected ").unwrap_or((message, ""));
    let found =
        if found.len() > 200 { excerpt(found) } else { found.replace("missing field", "missing key") };
    let wanted = wanted
        .replace("f64", "a number")
        .replace("a sequence", "a list")
        .replace("a map", "a table")
        .replace("a string", "text in quotes");
    if wanted.is_empty() { found } else { format!("{found}, expected {wanted}") }
}
