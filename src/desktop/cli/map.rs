//! `chipgrid map`.

use super::arguments::MapCommand;
use super::{Failure, Outcome, print};
use crate::error::Error;
use crate::files::{self, Draft, Inputs};
use crate::picture::tilemap::Map;
use std::path::Path;

pub fn map(command: MapCommand) -> Outcome {
    match command {
        MapCommand::Check { map } => print(Map::open(&map)?.summary().join("\n") + "\n"),
        MapCommand::Render { map, output, collision } => {
            if files::ending(&output) != "png" {
                return Err(Failure::Usage(Error::new("a map is drawn as a .png").in_file(output.display())));
            }
            let (map, inputs) = open(&map)?;
            let picture = if collision { map.picture_with_collision() } else { map.picture() };
            Ok(inputs.write(&output, &picture.encode()?)?)
        }
        MapCommand::Export { map: path, tile, output } => {
            // In the text, "# " would open a comment and a line end would close the line.
            let name: String = files::stem(&path)
                .trim()
                .chars()
                .map(|c| if c == '#' || c == '\\' || c.is_control() { '_' } else { c })
                .collect();
            let name = files::normalize(&name);
            let sheet_name = format!("{name}_{tile}.png");
            let text_path = output.join(format!("{name}.txt"));
            let sheet_path = output.join(&sheet_name);
            let (map, inputs) = open(&path)?;
            let (text, sheet) =
                map.export(tile, &sheet_name).map_err(|error| error.in_file(path.display()))?;
            files::make_folder(&output)?;
            let drafts = [
                Draft::holding(&sheet_path, &sheet.encode()?, &inputs)?,
                Draft::holding(&text_path, text.as_bytes(), &inputs)?,
            ];
            Ok(drafts.into_iter().try_for_each(Draft::commit)?)
        }
    }
}

fn open(path: &Path) -> Result<(Map, Inputs), Error> {
    let mut inputs = Inputs::default();
    let map = Map::load(path, &mut |input, limit| {
        inputs.add([input.to_path_buf()]);
        files::read(input, limit)
    })?;
    Ok((map, inputs))
}
