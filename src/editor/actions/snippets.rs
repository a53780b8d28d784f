//! Saving a selection as a snippet, and inserting one.

use super::saving::confirm_replacing;
use crate::editor::Editor;
use crate::editor::host::Host;
use crate::editor::model::{Edit, Model, places};
use crate::error::{Error, Result, bail, excerpt, suggestion};
use crate::files;
use crate::grid::{Grid, LIMIT, Patch, Place};
use crate::song::{Song, Source, bundled, explain, snippet};
use crate::view::Area;
use std::path::{Path, PathBuf};

const MOST_SNIPPETS: usize = 2000;

/// The person's own come first.
pub fn names(host: &Host) -> Vec<String> {
    let listed = host.storage.snippet_folder().map(|folder| host.storage.list(&folder, MOST_SNIPPETS));
    let mut names: Vec<String> =
        listed.iter().flatten().filter_map(|file| file.strip_suffix(".toml")).map(String::from).collect();
    names.sort();
    let stock: Vec<String> =
        bundled::snippets().into_iter().map(files::stem).filter(|name| !names.contains(name)).collect();
    [names, stock].concat()
}

fn path_of(host: &Host, name: &str) -> Result<PathBuf> {
    if !name.chars().all(|sign| sign.is_alphanumeric() || "-_ ".contains(sign)) {
        bail!("a snippet's name has only letters, digits, spaces, - and _");
    }
    let folder =
        host.storage.snippet_folder().ok_or_else(|| Error::new("this system has no folder for snippets"))?;
    Ok(folder.join(format!("{name}.toml")))
}

pub fn open(host: &Host, name: &str) -> Result<Song> {
    if let Some(path) = path_of(host, name).ok().filter(|path| host.storage.has(path)) {
        let (source, home) = Source::open_with(&path, host.storage.clone())?;
        return Song::read(&source, &home);
    }
    let Some(text) = bundled::read(&Path::new("snippets").join(format!("{name}.toml"))) else {
        bail!(
            "there is no snippet `{}`{}",
            excerpt(name),
            suggestion(name, names(host).iter().map(String::as_str))
        )
    };
    Song::from_toml(&files::decode(text))
}

pub fn save(editor: &mut Editor, name: &str) -> Result<()> {
    let model = &editor.model;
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
    confirm_replacing(editor, &path.clone(), move |editor| {
        let storage = &editor.model.host.storage;
        let folder = files::folder_of(&path);
        let assets = assets.iter().map(|(name, asset)| (folder.join(name), asset.bytes.clone()));
        for (path, bytes) in assets.chain([(path.clone(), text.to_string().into_bytes())]) {
            storage.make_folder(files::folder_of(&path))?;
            storage.write(&path, &bytes)?;
        }
        editor.model.say(format!("saved {}", path.display()));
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
    let source = Source { files: assets, ..document.source_with(text.to_string()) };

    // A part takes in every row below it, so it must come last.
    let is_part = !explain::parts(&snippet.analysis()).is_empty();
    let corner = if is_part { Place::new(0, document.grid.used_size().1) } else { model.room_for(&block) };
    if (corner.x + block.width()).max(corner.y + block.height()) >= LIMIT {
        bail!("that would pass the grid's limit of {LIMIT} × {LIMIT}");
    }
    let shifted = |place: Place| (Place::new(corner.x + place.x, corner.y + place.y), block.get(place));
    let size = document.grid.size();
    let size = (size.0.max(corner.x + snippet.grid.width()), size.1.max(corner.y + snippet.grid.height()));
    let cells = Patch::new(size, places(Area::new(0, 0, block.width(), block.height())).map(shifted));

    let holds = model.engine_view.is_playing() && model.list.aside.is_none();
    if holds {
        model.engine_view.held.get_or_insert_default();
    }
    model.commit(Edit { cells: Some(cells), song: (source.text != before).then_some(source) })?;
    model.go_to(corner, false);
    let key = model.preferences.bindings.key_for("hold").unwrap_or("`hold`".into());
    if holds {
        model.say_while(format!("{name} is held back; {key} lands it on the bar"), |model| {
            model.engine_view.held.is_some()
        });
    } else {
        model.say(format!("inserted {name}"));
    }
    Ok(())
}
