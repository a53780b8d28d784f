//! Reading the editor's `render` line, which takes the command line's options.

use super::host::Export;
use crate::editor::Editor;
use crate::engine::Performance;
use crate::error::{Error, Result, bail};
use crate::export::{Format, Options, STANDARD_OUTPUT};
use crate::take;
use clap::Parser;
use std::path::{Path, PathBuf};

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct RenderLine {
    #[arg(value_name = "FILE")]
    pub out: PathBuf,
    #[arg(long)]
    pub take: Option<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}

pub fn parse(words: &[String]) -> Result<RenderLine> {
    let first_paragraph = |error: clap::Error| {
        error.to_string().split("\n\n").next().unwrap_or_default().replace("error: ", "")
    };
    RenderLine::try_parse_from(words).map_err(|error| Error::new(first_paragraph(error)))
}

/// The export gets its own copy of the song, so nothing played from now on is in it.
pub fn read(words: &[String], editor: &Editor) -> Result<Export> {
    let RenderLine { out, take, options } = parse(words)?;
    let out = editor.typed_path(&out.to_string_lossy());
    if out == Path::new(STANDARD_OUTPUT) {
        bail!("the editor renders to a file, not to a pipe");
    }
    Format::choose(&out, &options)?;
    let performance = match take {
        Some(take) => take::open(&editor.typed_path(&take.to_string_lossy()))?,
        None => Performance::of(editor.current_song()?),
    };
    Ok(Export { performance, out, options })
}
