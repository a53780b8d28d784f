//! The editor's view of the engine: its last audible snapshot, with the edits that are still on their way.

use super::roll::Roll;
use super::{Document, Edit, Model};
use crate::command::{Command, Timed};
use crate::editor::Request;
use crate::engine::{Change, Input, Performance, Snapshot, Typing, Wants};
use crate::error::{Result, bail};
use crate::eval::GridAnalysis;
use crate::grid::cell::EMPTY;
use crate::grid::{Patch, Place};
use crate::player::Report;
use crate::song::Song;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

struct Unseen {
    number: u64,
    patch: Patch,
    waits_for_bar: bool,
}

pub struct EngineView {
    pub snapshot: Snapshot,
    pub inputs_sent: u64,
    /// Reports from before this input are of another song.
    pub song_began: u64,
    unseen: Vec<Unseen>,
    /// The cells edited since holding began.
    pub held: Option<BTreeSet<Place>>,
    /// Whether the song will be playing, and the input that asked for that.
    pub wished_playing: Option<(bool, u64)>,
    /// The tick at which a seek will land, if the song is to play from there.
    pub plays_on_reaching: Option<u64>,
    pub roll: Roll,
    /// The person wants the other of the picture and the piano roll than suits the song.
    pub swaps_picture: bool,
    analysis: OnceCell<GridAnalysis>,
    mistakes: OnceCell<BTreeMap<Place, String>>,
}

impl EngineView {
    pub fn new(song: Arc<Song>) -> Self {
        let snapshot = Performance::of(song).silent_engine(Wants::default()).snapshot(None);
        Self {
            snapshot,
            inputs_sent: 0,
            song_began: 0,
            unseen: Vec::new(),
            held: None,
            wished_playing: None,
            plays_on_reaching: None,
            roll: Roll::default(),
            swaps_picture: false,
            analysis: OnceCell::new(),
            mistakes: OnceCell::new(),
        }
    }

    /// Starts afresh for a song that the last input began, or that began by itself.
    pub fn begin(&mut self, song: Arc<Song>) {
        *self = Self { inputs_sent: self.inputs_sent, song_began: self.inputs_sent, ..Self::new(song) };
    }

    pub fn is_playing(&self) -> bool {
        self.wished_playing.map_or(self.snapshot.playing, |(playing, _)| playing)
    }

    /// The cells that have been edited but do not sound yet.
    pub fn waiting_cells(&self) -> impl Iterator<Item = Place> + '_ {
        let on_bar = self.unseen.iter().filter(|unseen| unseen.waits_for_bar);
        on_bar
            .flat_map(|unseen| unseen.patch.cells().map(|(place, _)| place))
            .chain(self.held.iter().flatten().copied())
    }
}

impl Model {
    /// Of a song that is only being looked at, nothing reaches the engine.
    pub fn send(&mut self, input: Input) {
        let is_for_the_show =
            matches!(input, Input::Command(_) | Input::Click { .. } | Input::Key(_) | Input::Typing(_));
        if self.list.aside.is_none() || is_for_the_show {
            self.send_for(self.list.playing, input);
        }
    }

    pub fn send_for(&mut self, document: usize, input: Input) {
        self.engine_view.inputs_sent += 1;
        self.host.requests.push(Request::Engine(input, document));
    }

    pub fn accept(&mut self, Report { mut snapshot, inputs_seen, .. }: Report) {
        if self.list.aside.is_some() {
            snapshot.grid = self.engine_view.snapshot.grid.clone();
            snapshot.show_instead(&self.document().grid);
        }
        let engine_view = &mut self.engine_view;
        let unseen_before = engine_view.unseen.len();
        engine_view.unseen.retain(|unseen| {
            unseen.number > inputs_seen || (unseen.waits_for_bar && snapshot.edits_are_waiting)
        });
        engine_view.wished_playing.take_if(|(_, number)| *number <= inputs_seen);
        let last = &engine_view.snapshot;
        let is_same_grid =
            Arc::ptr_eq(&snapshot.grid, &last.grid) && engine_view.unseen.len() == unseen_before;
        let is_same_tick = snapshot.playing && last.playing && snapshot.t == last.t;
        self.needs_drawing |= !(is_same_grid && is_same_tick);
        self.has_new_frame = true;
        if !is_same_grid {
            engine_view.analysis.take();
        }
        engine_view.snapshot = snapshot;
        if engine_view.plays_on_reaching == Some(engine_view.snapshot.t) {
            let outcome = self.command(Timed::now(Command::Play));
            self.conclude(outcome);
        }
    }

    /// The grid as it is shown, and each cell's role in it.
    pub fn analysis(&self) -> &GridAnalysis {
        self.engine_view.analysis.get_or_init(|| {
            let engine_view = &self.engine_view;
            let document = self.document();
            // The snapshot's grid is copied only if there are edits to lay over it.
            let mut grid = Cow::Borrowed(&*engine_view.snapshot.grid);
            for unseen in &engine_view.unseen {
                unseen.patch.apply(grid.to_mut());
            }
            if let Some(held) = &engine_view.held {
                self.patch_of(held).apply(grid.to_mut());
            }
            let song = &document.song;
            GridAnalysis::new(&grid, song.dialect, Some(engine_view.snapshot.live()), &song.kit, &song.art)
        })
    }

    pub fn mistakes(&self) -> &BTreeMap<Place, String> {
        self.engine_view.mistakes.get_or_init(|| {
            let grid = &self.document().grid;
            let song = &self.document().song;
            let analysis = GridAnalysis::new(grid, song.dialect, None, &song.kit, &song.art);
            song.mistakes(&analysis).into_iter().chain(crate::song::pasted_characters(&analysis)).collect()
        })
    }

    fn patch_of(&self, places: &BTreeSet<Place>) -> Patch {
        let grid = &self.document().grid;
        Patch::new(grid.size(), places.iter().map(|place| (*place, grid.get(*place))))
    }

    /// Makes an edit of the person's, as one undo step.
    pub fn commit(&mut self, edit: Edit) -> Result<()> {
        self.list.current_mut().edit(&edit, self.cursor.place)?;
        self.pass_on(edit);
        Ok(())
    }

    /// Tells the engine of an edit that the document has had.
    pub fn pass_on(&mut self, mut edit: Edit) {
        edit.cells = edit.cells.map(|patch| self.with_orphans(&patch));
        self.list.last_edit = Some(self.host.now);
        self.engine_view.analysis.take();
        self.engine_view.mistakes.take();
        if self.list.aside.is_some() {
            return self.engine_view.snapshot.show_instead(&self.list.current().grid);
        }
        if edit.song.is_some() {
            self.send(Input::Song(Change::Settings, self.document().song.clone()));
        }
        match (edit.cells, &mut self.engine_view.held) {
            (Some(patch), Some(held)) => held.extend(patch.cells().map(|(place, _)| place)),
            // An edit must not overtake one that is waiting for the bar.
            (Some(patch), None) => {
                self.send_patch(patch, self.engine_view.unseen.iter().any(|unseen| unseen.waits_for_bar))
            }
            (None, _) => {}
        }
    }

    /// A result that no operator writes any more is put back as the source has it, or a note left behind would
    /// start to run as an operator.
    fn with_orphans(&self, patch: &Patch) -> Patch {
        let before = self.analysis();
        let Document { song, grid: source, .. } = self.document();
        let mut grid = before.grid().clone();
        patch.apply(&mut grid);
        let after = GridAnalysis::new(
            &grid,
            song.dialect,
            Some(self.engine_view.snapshot.live()),
            &song.kit,
            &song.art,
        );
        let orphans = before
            .results()
            .filter(|(place, writer)| after.writer(*place).is_none() && !after.is_idle(*writer));
        Patch::new(patch.size(), orphans.map(|(place, _)| (place, source.get(place))).chain(patch.cells()))
    }

    fn send_patch(&mut self, patch: Patch, waits_for_bar: bool) {
        self.send(if waits_for_bar { Input::EditOnBar } else { Input::Edit }(patch.clone()));
        self.engine_view.unseen.push(Unseen { number: self.engine_view.inputs_sent, patch, waits_for_bar });
    }

    /// Turns to another song's grid, and keeps the rest of what is playing.
    pub fn show_document(&mut self) {
        let view = &mut self.engine_view;
        view.snapshot.show_instead(&self.list.current().grid);
        view.unseen.clear();
        view.analysis.take();
        view.mistakes.take();
        view.roll = Roll::default();
    }

    /// Tells a take that is being recorded what the performer sees.
    pub fn share_typing(&mut self, prompt: Option<String>) {
        if !self.host.status.is_recording || self.list.aside.is_some() {
            self.memory.typing = None;
            return;
        }
        let grid = &self.document().grid;
        let held = self
            .engine_view
            .waiting_cells()
            .map(|place| (place, grid.get(place)))
            .filter(|(_, cell)| *cell != EMPTY);
        let typing = Typing { cursor: self.cursor.place, prompt, held: held.collect() };
        if self.memory.typing.replace(typing.clone()).as_ref() != Some(&typing) {
            self.send(Input::Typing(typing));
        }
    }

    pub fn toggle_hold(&mut self) -> Result<()> {
        if self.list.aside.is_some() {
            bail!("this song is not playing, so there is nothing to hold back");
        }
        match self.engine_view.held.take() {
            Some(held) => self.send_patch(self.patch_of(&held), true),
            None => self.engine_view.held = Some(BTreeSet::new()),
        }
        Ok(())
    }
}
