//! An AIFF that was written to a pipe could not go back to fill in its sizes.

const HEAD: usize = 8;

/// A size of 0, or one past the file's end, means the rest of the file.
pub fn with_true_sizes(file: &[u8]) -> Vec<u8> {
    let mut file = file.to_vec();
    let mut at = 0;
    while let Some(head) = file.get(at..at + HEAD) {
        let stated = u32::from_be_bytes([head[4], head[5], head[6], head[7]]) as usize;
        let rest = file.len() - at - HEAD;
        let is_form = head.starts_with(b"FORM");
        let is_unfinished = (is_form || head.starts_with(b"SSND")) && (stated == 0 || stated > rest);
        let size = if is_unfinished { rest } else { stated.min(rest) };
        if is_unfinished {
            file[at + 4..at + HEAD].copy_from_slice(&(size as u32).to_be_bytes());
        }
        // The form's type comes next, and then its chunks.
        at += HEAD + if is_form { 4 } else { size.next_multiple_of(2) };
    }
    file
}
