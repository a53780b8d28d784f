//! `chipgrid` and `chipgrid play`.

use super::arguments::{Arguments, LiveOptions, Play};
use super::{Failure, Outcome, interruption, open_performance, say, warn};
use crate::desktop::{self, Config, Opening, Playback};
use crate::editor::Document;
use crate::engine::Performance;
use crate::error::{Error, Result, printable};
use crate::files;
use crate::player::{Notice, Overdub, Playlist};
use crate::song::bundled;
use std::path::PathBuf;

fn tell(notice: Notice) {
    match notice {
        Notice::Info(text) => say(printable(&text)),
        Notice::Problem(text) => warn(&Error::new(text)),
        Notice::KeyDown(_) | Notice::KeyUp(_) | Notice::Learnt(..) => {}
    }
}

fn config(options: &LiveOptions) -> std::result::Result<Config, Failure> {
    match options.record.iter().find(|path| !matches!(files::ending(path).as_str(), "take" | "wav")) {
        Some(path) => Err(Failure::Usage(
            Error::new("a recording's name ends in .take or .wav").in_file(path.display()),
        )),
        None => Ok(Config::load(&options.gear)?),
    }
}

pub fn edit(arguments: &Arguments) -> Outcome {
    desktop::native::prepare_for_windows();
    let config = config(&arguments.live)?;
    let is_bare = arguments.songs.is_empty();
    let paths = if is_bare { vec![PathBuf::from(bundled::DEMO)] } else { arguments.songs.clone() };
    // A set can begin with a new song. Later on, a name with no file is a slip that would be found only on stage.
    for path in paths.iter().skip(1).filter(|path| !path.is_file()) {
        crate::song::Source::open(path)?;
    }
    let storage = desktop::disk::storage(desktop::disk::recovery_folder());
    let mut documents: Vec<Document> =
        paths.iter().map(|path| Document::open(path, &storage)).collect::<Result<_>>()?;
    for document in &mut documents {
        if let Some(dialect) = arguments.dialect.chosen() {
            document.set_dialect(dialect)?;
        }
    }
    let opening = Opening {
        documents,
        storage,
        is_bare,
        record: &arguments.live.record,
        projector: arguments.projector,
        display: arguments.display,
        fullscreen: arguments.fullscreen,
    };
    Ok(desktop::edit(opening, &config, &interruption(), tell)?)
}

pub fn play(arguments: &Play) -> Outcome {
    let config = config(&arguments.live)?;
    let paths = arguments.take.as_ref().map_or(arguments.songs.clone(), |take| vec![take.clone()]);
    let mut performances: Vec<Performance> = paths
        .iter()
        .map(|path| open_performance(path, arguments.take.is_some(), arguments.dialect))
        .collect::<Result<_>>()?;
    if performances.len() > 1 && performances.iter().any(Performance::is_take) {
        return Err(Failure::Usage(Error::new("a take is played alone, not in a set list")));
    }
    for performance in &mut performances {
        performance.song.warnings().iter().for_each(warn);
        if let Some(seed) = arguments.seed.seed {
            performance.override_setting("seed", seed)?;
        }
    }
    let mut inputs = files::Inputs::default();
    inputs.add(paths.clone());
    performances.iter().for_each(|performance| inputs.add(performance.song.asset_paths()));
    let first = performances.remove(0);
    let length = arguments.length.length(&first, 0).or(first.is_take().then(|| first.whole()));
    let songs_to_come = performances.into_iter().map(|performance| performance.song).collect();
    let mut playback = Playback { playlist: Playlist::new(songs_to_come, length), overdub: None };
    if first.is_take() && arguments.live.record.iter().any(|path| files::ending(path) == "take") {
        playback.overdub = Some(Overdub::new(&files::read(&paths[0], crate::take::LARGEST_TAKE)?));
    }
    Ok(desktop::play(first, playback, &config, &arguments.live.record, &inputs, &interruption(), tell)?)
}
