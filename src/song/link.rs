//! A song as a link. It is all in the fragment, which a browser sends to no server. docs/browser.md has the format.

use super::{Asset, Form, LARGEST_SONG, Song, Source};
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use base64::Engine as _;
use base64::engine::general_purpose::{GeneralPurpose, NO_PAD};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_zlib_with_limit};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// Where a saved page holds its song. A link has only letters and digits, so no text of the song's is ever markup.
pub const PAGE_SLOT: &str = r#"<script id="song" type="text/plain">"#;
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::URL_SAFE, NO_PAD.with_decode_allow_trailing_bits(true));
const MARK: &str = "#chipgrid";
const FORMAT: u32 = 2;
/// Once it is expanded.
const LARGEST: u64 = 2 * LARGEST_SONG;
const BEST_COMPRESSION: u8 = 10;

#[derive(Serialize, Deserialize)]
struct Contents {
    name: String,
    form: Form,
    text: String,
    /// In base 64.
    files: BTreeMap<String, String>,
}

impl Song {
    /// From the `#` on.
    pub(crate) fn link_fragment(&self) -> Result<String> {
        let Source { name, form, text, files } = self.packed()?;
        let files = files.into_iter().map(|(name, asset)| (name, BASE64.encode(&asset.bytes))).collect();
        let json = serde_json::to_vec(&Contents { name, form, text, files }).map_err(Error::new)?;
        if json.len() as u64 > LARGEST {
            bail!("with its files the song is larger than a link's limit of {} MB", LARGEST / MEGABYTE);
        }
        let packed = miniz_oxide::deflate::compress_to_vec_zlib(&json, BEST_COMPRESSION);
        Ok(format!("{MARK}{FORMAT}-{}", BASE64.encode(packed)))
    }
}

/// The fragment, if what was given for a path is a link.
pub fn fragment(path: &Path) -> Option<&str> {
    let text = path.to_str()?;
    let fragment = &text[text.find(MARK)?..];
    let is_address = text.starts_with(MARK) || text.contains("://");
    is_address.then(|| fragment.trim_end())
}

pub fn read(fragment: &str) -> Result<Source> {
    unpack(fragment).map_err(|error| error.in_file("the link"))
}

/// The song in a saved page.
pub fn read_page(page: &str) -> Result<Source> {
    let slot = page.split_once(PAGE_SLOT).map(|(_, rest)| rest.trim_start());
    match slot.filter(|slot| slot.starts_with(MARK)) {
        Some(fragment) => unpack(fragment),
        None => bail!("this page holds no song"),
    }
}

fn unpack(fragment: &str) -> Result<Source> {
    let damaged = || Error::new("it is cut short or damaged; ask for the whole of it again");
    let too_large =
        || Error::new(format!("it holds more than a song may, which is {} MB", LARGEST_SONG / MEGABYTE));
    let (format, body) = fragment.trim_start_matches(MARK).split_once('-').ok_or_else(damaged)?;
    let format = match format.parse() {
        Ok(format @ 1..=FORMAT) => format,
        Ok(newer @ 1..) => {
            bail!("link format {newer} is from a newer Chipgrid; this one reads up to format {FORMAT}")
        }
        _ => return Err(damaged()),
    };
    // A chat's own punctuation often comes along with a link. Even a `_` or a `-` is harmless, since zlib marks its end.
    let length = body.bytes().take_while(|sign| sign.is_ascii_alphanumeric() || b"-_".contains(sign)).count();
    let whole_bytes = length - usize::from(length % 4 == 1);
    let packed = BASE64.decode(&body[..whole_bytes]).map_err(|_| damaged())?;
    let json = decompress_to_vec_zlib_with_limit(&packed, LARGEST as usize)
        .map_err(|fault| if fault.status == TINFLStatus::HasMoreOutput { too_large() } else { damaged() })?;
    let Contents { name, form, text, files } = serde_json::from_slice(&json).map_err(|_| damaged())?;
    if text.len() as u64 > LARGEST_SONG {
        return Err(too_large());
    }
    let name = Path::new(&name).file_name().map_or("shared".into(), |name| name.to_string_lossy());
    let mut source = Source::new(&name, form, files::normalize(&text));
    if format == 1 {
        super::upgrade::state_old_format(&mut source);
    }
    for (name, bytes) in files {
        source.files.insert(name, Arc::new(Asset::new(BASE64.decode(bytes).map_err(|_| damaged())?)));
    }
    Ok(source)
}
