//! The sound of a WAV file under a header that is true.
//!
//! Recorders and pipes leave unfinished sizes and stray chunks, which the decoder refuses. So it is given only
//! the format and the sound.

use crate::error::{Result, bail};

const PCM: u16 = 1;
const FLOAT: u16 = 3;
const EXTENSIBLE: u16 = 0xFFFE;

/// Any other kind of file is given back as it is.
pub fn plain(file: &[u8]) -> Result<Vec<u8>> {
    match (file.get(..4), file.get(8..12)) {
        (Some(b"RIFF"), Some(b"WAVE")) => {}
        (Some(b"RF64" | b"BW64"), _) => {
            bail!("it is an RF64 file, made for over 4 GB; save it as a plain WAV")
        }
        (Some(b"RIFX"), _) => bail!("it is a big-endian RIFX file; save it as a plain WAV"),
        _ => return Ok(file.to_vec()),
    }
    let (Some(format), Some(data)) =
        (chunk(file, b"fmt ").filter(|format| format.len() >= 16), chunk(file, b"data"))
    else {
        bail!("it is damaged: a WAV has a whole `fmt ` chunk and a `data` chunk")
    };
    let field =
        |at: usize| format.get(at..at + 2).map_or(0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]));
    let is_extensible = field(0) == EXTENSIBLE;
    let encoding = field(if is_extensible { 24 } else { 0 });
    if encoding != PCM && encoding != FLOAT {
        return Ok(wrap(format, data));
    }
    let width = field(12).checked_div(field(2)).unwrap_or(0);
    if !(1..=8).contains(&width) {
        bail!("it is damaged: it has {} channels in frames of {} bytes", field(2), field(12));
    }
    let mut data = data.to_vec();
    // The standard pads a sample at its low end, but ALSA's recorder pads 24 bits at the high end.
    let samples = data.as_chunks_mut::<4>().0;
    if !is_extensible && width == 4 && field(14) == 24 && samples.iter().any(|sample| sample[0] != 0) {
        samples.iter_mut().for_each(|sample| *sample = [0, sample[0], sample[1], sample[2]]);
    }
    let format = [&encoding.to_le_bytes(), &format[2..14], &(8 * width).to_le_bytes()].concat();
    Ok(wrap(&format, &data))
}

/// A chunk's body. A size past the file's end, or a `data` size of 0, means the rest of the file.
fn chunk<'a>(file: &'a [u8], name: &[u8; 4]) -> Option<&'a [u8]> {
    let mut rest = file.get(12..)?;
    loop {
        let (head, body) = rest.split_first_chunk::<8>()?;
        let stated = u32::from_le_bytes([head[4], head[5], head[6], head[7]]) as usize;
        let is_unfinished = stated == 0 && head.starts_with(b"data");
        let (content, after) = body.split_at(if is_unfinished { body.len() } else { stated.min(body.len()) });
        if head.starts_with(name) {
            return Some(content);
        }
        // A chunk of an odd size is followed by a spare byte, which some writers forget.
        let has_spare_byte = content.len() % 2 == 1 && !after.starts_with(name);
        rest = after.get(usize::from(has_spare_byte)..)?;
    }
}

fn wrap(format: &[u8], data: &[u8]) -> Vec<u8> {
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let whole = size(20 + format.len() + data.len());
    [b"RIFF", &whole[..], b"WAVEfmt ", &size(format.len()), format, b"data", &size(data.len()), data].concat()
}
