//! Saving a selection as a snippet, and inserting one.

use super::saving::confirm_replacing;
use crate::editor::cursor::places;
use crate::editor::edit::Edit;
use crate::editor::edit::SongEdit;
use crate::editor::edits::{Outcome, pasting};
use crate::editor::messages::Kind;
use crate::editor::model::Model;
use crate::editor::snippet_files::{open, path_of};
use crate::editor::workspace::Workspace;
use crate::error::{Result, bail};
use crate::files;
use crate::grid::{Grid, LIMIT, Patch, Place};
use crate::song::{Song, Source, explain, snippet};
use crate::view::Area;

pub fn save(workspace: &mut Workspace, name: &str) -> Result<()> {
    let model = &workspace.model;
    let path = path_of(&model.host, name)?;
    if model.cursor.anchor == model.cursor.place {
        bail!("select the cells first, with Shift and the arrows");
    }
    let song = model.document().current_song()?;
    let area = model.cursor.selection();
    let mut block = Grid::blank(area.width, area.height);
    places(area)
        .for_each(|place| block.set(Place::new(place.x - area.x, place.y - area.y), song.grid.get(place)));
    let (text, assets) = snippet::cut(&song, &block)?;
    confirm_replacing(workspace, &path.clone(), move |workspace| {
        let storage = &workspace.model.host.storage;
        let folder = files::folder_of(&path);
        let assets = assets.iter().map(|(name, asset)| (folder.join(name), asset.bytes.clone()));
        for (path, bytes) in assets.chain([(path.clone(), text.to_string().into_bytes())]) {
            storage.make_folder(files::folder_of(&path))?;
            storage.write(&path, &bytes)?;
        }
        workspace.model.say(format!("saved {}", path.display()));
        Ok(())
    })
}

/// While the song plays, the cells are held back, so that they can be changed before they sound.
pub fn insert(model: &mut Model, name: &str) -> Result<()> {
    let snippet = open(&model.host, name)?;
    if snippet.dialect != model.document().song.dialect {
        bail!("{name} is in another dialect than this song");
    }
    let document = model.document();
    let mut text = document.text()?;
    let before = text.to_string();
    let mut assets = document.song.source.files.clone();
    let block = snippet::fit(&snippet, &document.song, &document.grid, &mut text, &mut assets)?;
    let sharing = snippet::shared_voice(&block, &document.song, &document.grid)
        .map(|voice| format!("; no voice is free, so it shares {voice}"))
        .unwrap_or_default();
    let source = Source { files: assets, ..document.source_with(text.to_string()) };

    // A part takes in every row below it, so it must come last.
    let is_part = !explain::parts(&snippet.analysis()).is_empty();
    let corner = if is_part {
        Place::new(0, document.grid.used_size().1)
    } else {
        pasting::room_for(&model.context(), &block)
    };
    if (corner.x + block.width()).max(corner.y + block.height()) >= LIMIT {
        bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
    }
    let shifted = |place: Place| (Place::new(corner.x + place.x, corner.y + place.y), block.get(place));
    let size = document.grid.size();
    let size = (size.0.max(corner.x + snippet.grid.width()), size.1.max(corner.y + snippet.grid.height()));
    let cells = Patch::new(size, places(Area::new(0, 0, block.width(), block.height())).map(shifted));

    let song = (source.text != before).then(|| Song::read(&source, &document.home)).transpose()?;
    let edit = Edit { cells: Some(cells), song: song.map(|song| SongEdit::Replace(song.into())) };
    let holds = model.engine.is_playing() && model.list.aside.is_none();
    if holds {
        model.engine.held.get_or_insert_default();
    }
    model.edit(|cx| Ok(Outcome::from(edit).moving(cx.cursor.at(corner))))?;
    let key = model.preferences.bindings.key_for("hold").unwrap_or("`hold`".into());
    if holds {
        model.tell(format!("{name} is held back; {key} lands it on the bar{sharing}"), Kind::OfHeldEdits);
    } else {
        model.say(format!("inserted {name}{sharing}"));
    }
    Ok(())
}
