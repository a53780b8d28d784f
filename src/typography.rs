//! What chats, word processors and web pages do to plain text, and how to undo it.

const FENCE: &str = "```";

/// A character that was probably typed as something else.
pub struct Substitute {
    pub name: &'static str,
    pub typed_as: &'static str,
}

pub fn substitute(character: char) -> Option<Substitute> {
    let (name, typed_as) = match character {
        '…' => ("an ellipsis", "..."),
        '—' => ("a long dash", "--"),
        '–' | '−' | '‐' | '‑' => ("a typographic dash", "-"),
        '‘' | '’' | '‚' => ("a curly quote", "'"),
        '“' | '”' | '„' => ("a curly quote", "\""),
        '\u{a0}' | '\u{2007}' | '\u{2009}' | '\u{202f}' | '\u{3000}' => ("a no-break or wide space", " "),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => {
            ("an invisible character", "")
        }
        _ => return None,
    };
    Some(Substitute { name, typed_as })
}

/// What is wrong with a character and what to type instead, if it is a substitute.
pub fn advice(character: char) -> Option<String> {
    let Substitute { name, typed_as } = substitute(character)?;
    let code = u32::from(character);
    Some(match typed_as {
        "" => format!("U+{code:04X} is {name}, as web pages leave behind; delete it"),
        " " => format!("U+{code:04X} is {name}, as web pages leave behind; type a plain space"),
        _ => format!(
            "{character} is {name}, which a chat or a word processor makes of {typed_as}; type that instead"
        ),
    })
}

pub fn is_invisible(character: char) -> bool {
    substitute(character).is_some_and(|substitute| substitute.typed_as.is_empty())
}

/// "```" or "```toml", with which a chat marks where code starts and ends.
pub fn is_fence(line: &str) -> bool {
    line.trim().strip_prefix(FENCE).is_some_and(|language| language.chars().all(char::is_alphanumeric))
}

pub const FENCE_ADVICE: &str = "this line is a chat's code fence, and no part of the song; delete it";

/// The text as it was typed, with no code fences.
pub fn repair(text: &str) -> String {
    let mut repaired = String::new();
    for character in text.split_inclusive('\n').filter(|line| !is_fence(line)).flat_map(str::chars) {
        match substitute(character) {
            Some(substitute) => repaired.push_str(substitute.typed_as),
            None => repaired.push(character),
        }
    }
    repaired
}
