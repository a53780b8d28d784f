//! `chipgrid map`.

use super::arguments::MapCommand;
use super::{Failure, Outcome, print};
use crate::error::Error;
use crate::files::{self, Draft};
use crate::tilemap::Map;
use std::path::{Path, PathBuf};

pub fn map(command: MapCommand) -> Outcome {
    match command {
        MapCommand::Check { map } => print(Map::open(&map)?.summary().join("\n") + "\n"),
        MapCommand::Render { map, output, collision } => {
            if files::ending(&output) != "png" {
                return Err(Failure::Usage(Error::new("a map is drawn as a .png").in_file(output.display())));
            }
            let map = open_without_harming(&map, &[&output])?;
            let picture = if collision { map.picture_with_collision() } else { map.picture() };
            Ok(files::write(&output, &picture.encode()?)?)
        }
        MapCommand::Export { map: path, tile, output } => {
            // In the text, "# " would open a comment and a line end would close the line.
            let name: String = files::stem(&path)
                .trim()
                .chars()
                .map(|c| if c == '#' || c == '\\' || c.is_control() { '_' } else { c })
                .collect();
            let name = files::decode(name.as_bytes());
            let sheet_name = format!("{name}_{tile}.png");
            let (text_path, sheet_path) = (output.join(format!("{name}.txt")), output.join(&sheet_name));
            let map = open_without_harming(&path, &[&text_path, &sheet_path])?;
            let (text, sheet) =
                map.export(tile, &sheet_name).map_err(|error| error.in_file(path.display()))?;
            files::make_folder(&output)?;
            let drafts = [
                Draft::holding(&sheet_path, &sheet.encode()?)?,
                Draft::holding(&text_path, text.as_bytes())?,
            ];
            Ok(drafts.into_iter().try_for_each(Draft::commit)?)
        }
    }
}

/// Opens a map, unless writing `outputs` would replace its own text or sheet.
fn open_without_harming(path: &Path, outputs: &[&PathBuf]) -> Result<Map, Error> {
    let mut harmed = None;
    let map = Map::load(path, &mut |input, limit| {
        harmed = harmed.or(outputs.iter().find(|output| files::same_file(input, output)));
        files::read(input, limit)
    })?;
    harmed.map_or(Ok(map), |output| {
        Err(Error::new("the map is read from this file, so it is not overwritten").in_file(output.display()))
    })
}
