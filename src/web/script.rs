//! What the module asks of the page's script.

use crate::editor::outside::Summary;
use crate::error::{Result, bail};
use serde::Serialize;

#[link(wasm_import_module = "script")]
unsafe extern "C" {
    fn event(json: *const u8, length: usize, bytes: *const u8, byte_count: usize) -> bool;
}

/// Some come with bytes. The script answers a question in the inbox.
#[derive(Serialize)]
#[serde(tag = "kind", content = "body", rename_all = "snake_case")]
pub enum Event<'a> {
    /// The built-in songs, and the lessons.
    Library(Vec<String>, Vec<String>),
    Summary(&'a Summary),
    /// The width and the height, with the pixels.
    Picture(usize, usize),
    /// With a message for the worklet.
    Audio,
    Copy(String),
    Paste,
    Fullscreen,
    /// The file's name, with its bytes.
    Download(&'a str),
    Link(String),
    /// With the job for a worker.
    Export,
    CancelExport,
    Progress(f64),
    Exported(String),
    Problem(String),
    /// The browser's storage, by key.
    Get(&'a str),
    Set(&'a str),
    Remove(&'a str),
    Keys,
}

impl Event<'_> {
    pub fn send(&self, bytes: &[u8]) {
        self.try_send(bytes);
    }

    fn try_send(&self, bytes: &[u8]) -> bool {
        let json = serde_json::to_vec(self).unwrap_or_default();
        // SAFETY: both slices outlive the call, and the script only reads them.
        unsafe { event(json.as_ptr(), json.len(), bytes.as_ptr(), bytes.len()) }
    }

    pub fn ask(&self) -> Option<String> {
        self.try_send(&[]).then(|| String::from_utf8_lossy(&super::INBOX.take()).into())
    }
}

pub fn store(key: &str, text: &str) -> Result<()> {
    if !Event::Set(key).try_send(text.as_bytes()) {
        bail!("the browser's storage is full or refused, so save your work before you leave the page");
    }
    Ok(())
}

/// The keys that start so, without that start.
pub fn keys_under(start: &str) -> Vec<String> {
    let keys: Vec<String> =
        Event::Keys.ask().and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
    keys.iter().filter_map(|key| key.strip_prefix(start)).map(String::from).collect()
}
