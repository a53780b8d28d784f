//! What one character means: a base-36 value, or a note.

pub const EMPTY: char = '.';
pub const OFF: char = '-';
pub const COMMENT: char = '#';
pub const BANG: char = '*';

/// How many values a cell has, and so how many variables, instruments, samples, sprites and maps there are.
pub const VALUES: usize = 36;

/// B8, in semitones above C0.
pub const HIGHEST_PITCH: i32 = 107;
pub const HIGHEST_OCTAVE: i32 = 8;
/// The MIDI number of C0.
pub const MIDI_C0: i32 = 12;

const DIGITS: &[u8; VALUES] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const SPELLING: &[u8; 12] = b"CcDdEFfGgAaB";

/// A table is several times faster than `char::to_digit`, which branches.
static VALUE_OF: [i8; 128] = {
    let mut table = [-1; 128];
    let mut value = 0;
    while value < VALUES {
        table[DIGITS[value] as usize] = value as i8;
        table[DIGITS[value].to_ascii_uppercase() as usize] = value as i8;
        value += 1;
    }
    table
};

#[inline]
pub fn value(cell: char) -> Option<u8> {
    VALUE_OF.get(cell as usize).and_then(|&value| u8::try_from(value).ok())
}

/// The lowercase digit of `value`, which wraps at 36.
#[inline]
pub fn digit(value: i32) -> char {
    DIGITS[value.rem_euclid(VALUES as i32) as usize] as char
}

/// The only character of `text`.
pub fn single(text: &str) -> Option<char> {
    let mut characters = text.chars();
    characters.next().filter(|c| characters.next().is_none() && !c.is_control())
}

/// The value of a one-character name, such as a variable's.
pub fn name(text: &str) -> Option<u8> {
    single(text).and_then(value)
}

/// Semitones above C, as a note input reads the cell.
pub fn semitone(cell: char) -> Option<i32> {
    match cell {
        'e' => Some(5),
        'b' => Some(12),
        _ => {
            let spelled = SPELLING.iter().position(|&note| note as char == cell);
            spelled.map(|semitone| semitone as i32).or(value(cell).map(i32::from))
        }
    }
}

/// The note letter of a pitch.
pub fn spell(pitch: i32) -> char {
    SPELLING[pitch.rem_euclid(12) as usize] as char
}

/// Semitones above C0.
pub fn pitch(octave: i32, semitone: i32) -> i32 {
    (12 * octave.min(HIGHEST_OCTAVE) + semitone).min(HIGHEST_PITCH)
}

/// "C♯4"
pub fn pitch_name(pitch: i32) -> String {
    format!("{}{}", note_name(pitch), pitch.div_euclid(12))
}

/// "C♯"
pub fn note_name(pitch: i32) -> String {
    let letter = spell(pitch);
    if letter.is_lowercase() { format!("{}♯", letter.to_ascii_uppercase()) } else { letter.to_string() }
}
