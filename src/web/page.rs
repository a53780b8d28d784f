//! The page's own thread: it joins the editor to the script, and follows the worklet with a player of its own.

use super::export::{self, Job};
use super::player::BlockPlayer;
use super::script::Event;
use super::storage::{BrowserFiles, LAST_SAVED, Tabs};
use crate::editor::outside::Summary;
use crate::editor::{
    Code, Document, Editor, EditorHost, Key, Mouse, Preferences, Request, Status, Storage, System,
    default_bindings, render_line,
};
use crate::engine::{Change, Input, Performance, Wants};
use crate::error::{Error, Result, bail};
use crate::files;
use crate::picture::{HEIGHT, WIDTH, tilemap};
use crate::player::{Medium, Message, Notice, Output, Piece, Report};
use crate::song::{FileReader, Foreign, Form, bundled};
use crate::take::{LARGEST_TAKE, TakeWriter};
use crate::time::CPU_HZ;
use crate::view::{Area, Canvas};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

const BROWSER: System = System {
    is_mac: false,
    keeps: &[
        "F5",
        "Ctrl+F5",
        "F11",
        "F12",
        "Ctrl+N",
        "Ctrl+Shift+N",
        "Ctrl+T",
        "Ctrl+Shift+T",
        "Ctrl+PageUp",
        "Ctrl+PageDown",
    ],
    lacks: &[
        "projector",
        "project-grid",
        "dim",
        "tame",
        "quit",
        "device",
        "midi-out",
        "midi-in",
        "offset",
        "keyboard",
        "note-entry",
        "learn",
    ],
};
const SOUND_ENDINGS: [&str; 7] = ["wav", "flac", "aif", "aiff", "ogg", "mp3", "dmc"];
const MOST_WAITING_REPORTS: usize = 64;

#[derive(Deserialize)]
pub struct Start {
    /// Empty for a visit with no song.
    link: String,
    tab: String,
    other_tabs: Vec<String>,
}

/// What the script tells the page.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// Its name, or the character that it types, and whether it is a repeat.
    Key(String, bool),
    Press(usize, usize, bool),
    Drag(usize, usize, bool),
    Release,
    Wheel(i32, i32),
    Paste(String),
    Line(String),
    /// Names, with bytes in base 64.
    Files(Vec<(String, String)>),
    Share,
    /// The worklet has played so many blocks, and has then taken one message if this says so.
    Played(u64, bool),
    /// With no size, only the picture is drawn. Times are in seconds: since the page opened, and of sound heard.
    Draw {
        size: Option<(usize, usize)>,
        now: f64,
        heard: f64,
    },
    /// With the date, in milliseconds.
    Tend(u64),
    ExportProgress(Option<f64>),
    Say(String),
    Complain(String),
}

pub struct Page {
    editor: Editor,
    files: Rc<BrowserFiles>,
    follower: BlockPlayer,
    /// Those that the worklet has yet to take.
    on_their_way: VecDeque<Message>,
    unheard: VecDeque<Report>,
    take: Option<(PathBuf, TakeWriter, String)>,
    export_percent: Option<u8>,
    size: Option<(usize, usize)>,
    canvas: Canvas,
    summary: Summary,
}

fn send_to_worklet(message: &Message) -> Result<()> {
    Event::Audio.send(&serde_json::to_vec(message).map_err(Error::new)?);
    Ok(())
}

impl Page {
    pub fn start(Start { link, tab, other_tabs }: Start) -> Result<Self> {
        let tabs = Rc::new(Tabs { own: tab, others: other_tabs, now: 0.into() });
        let files = Rc::new(BrowserFiles { tabs, unkept: Default::default() });
        let storage: Rc<dyn Storage> = files.clone();
        let wanted = if link.is_empty() { Event::Get(LAST_SAVED).ask() } else { Some(link.clone()) };
        let open = |name: &str| Document::open(Path::new(name), &storage);
        let (document, refusal) = match open(wanted.as_deref().unwrap_or(bundled::DEMO)) {
            Ok(document) => (document, None),
            Err(error) => (open(bundled::DEMO)?, Some(error)),
        };
        let song = document.song.clone();
        let first = Message::Editor(Input::Song(Change::Now, song.clone()), 0);
        send_to_worklet(&first)?;
        let follower = BlockPlayer::starting_with(first).ok_or_else(|| Error::new("there is no song"))?;
        let mut bindings = default_bindings();
        bindings.set_system(BROWSER);
        let mut editor =
            Editor::new(vec![document], Preferences { bindings, ..Preferences::default() }, storage);

        // Until the first click, a moment from the song stands still on the screen.
        let mut still = Performance::of(song).silent_engine(Wants { picture: true, ..Wants::default() });
        still.run_until(CPU_HZ);
        let mut snapshot = still.snapshot(None);
        snapshot.playing = false;
        editor.accept(Report { snapshot, inputs_seen: 0, document: 0 });
        editor.take_up_work(link.is_empty());
        refusal.into_iter().for_each(|error| Event::Problem(error.to_string()).send(&[]));

        let names = |paths: Vec<&Path>| paths.into_iter().map(files::stem).collect();
        Event::Library(names(bundled::songs()), names(bundled::lessons())).send(&[]);
        Ok(Self {
            editor,
            files,
            follower,
            on_their_way: VecDeque::new(),
            unheard: VecDeque::new(),
            take: None,
            export_percent: None,
            size: None,
            canvas: Canvas::default(),
            summary: Summary::default(),
        })
    }

    /// Gives false for a key that the browser should have.
    pub fn answer(&mut self, call: Result<Call>) -> bool {
        let was_used = call.and_then(|call| self.obey(call)).unwrap_or_else(|error| {
            self.editor.complain(error);
            true
        });
        self.grant_requests();
        was_used
    }

    fn obey(&mut self, call: Call) -> Result<bool> {
        let editor = &mut self.editor;
        match call {
            Call::Key(name, is_repeat) => {
                let typed =
                    crate::grid::cell::single(&name).map(|character| Key::plain(Code::Char(character)));
                let Some(key) = typed.or(Key::parse(&name).ok()).filter(|key| editor.has_use_for(*key))
                else {
                    return Ok(false);
                };
                if is_repeat { editor.repeat(key) } else { editor.press(key) }
            }
            Call::Press(x, y, _) if self.size.is_none() => {
                editor.click_screen(Area::new(0, 0, WIDTH, HEIGHT), (x, y))
            }
            Call::Press(x, y, right) => editor.mouse(Mouse::Press { point: (x, y), right }),
            Call::Drag(x, y, right) => editor.mouse(Mouse::Drag { point: (x, y), right }),
            Call::Release => editor.mouse(Mouse::Release),
            Call::Wheel(right, down) => editor.mouse(Mouse::Wheel(right, down)),
            Call::Paste(text) => editor.paste(&text),
            Call::Line(line) => editor.run(&line),
            Call::Files(dropped) => self.open_files(dropped)?,
            Call::Share => Event::Link(editor.current_song()?.link_fragment()?).send(&[]),
            Call::Played(blocks, took_message) => self.follow(blocks, took_message),
            Call::Draw { size, now, heard } => self.draw(size, now, heard),
            Call::Tend(date) => {
                self.files.tabs.now.set(date);
                editor.tend_files();
            }
            Call::ExportProgress(done) => self.export_percent = done.map(|done| (100.0 * done) as u8),
            Call::Say(text) => editor.say(text),
            Call::Complain(text) => editor.complain(text),
        }
        Ok(true)
    }

    /// Songs are opened. With no song among them, samples and maps are added to the one that is open.
    fn open_files(&mut self, dropped: Vec<(String, String)>) -> Result<()> {
        let (mut songs, mut assets, mut kept) = (Vec::new(), Vec::new(), Ok(()));
        let has_toml = dropped.iter().any(|(name, _)| files::ending(name.as_ref()) == "toml");
        for (name, base64) in dropped {
            let bytes = BASE64_STANDARD.decode(base64).map_err(Error::new)?;
            let mut path = PathBuf::from(files::normalize(&name));
            let is_map =
                files::decode(&bytes[..bytes.len().min(256)]).trim_start().starts_with(tilemap::FIRST_LINE);
            let is_sound = SOUND_ENDINGS.contains(&files::ending(&path).as_str());
            if is_map || is_sound {
                // A song that comes with it knows it by its own name.
                if !has_toml {
                    path = self.free_path(&path, &bytes);
                }
                assets.push((is_map, path.clone()));
            } else if Form::of(&path).is_some() || Foreign::of(&bytes).is_some() {
                path = self.free_path(&path, &bytes);
                songs.push(path.clone());
            } else {
                self.editor.say(format!(
                    "{name} is not a song, a sample or a map, but a song or `render --take` can now name it"
                ));
            }
            kept = kept.and(self.files.keep(&path, &bytes));
        }
        for song in &songs {
            self.editor.run(&format!("open {}", song.display()));
        }
        for (is_map, path) in assets.into_iter().filter(|_| songs.is_empty()) {
            let action = if is_map { "map" } else { "sample" };
            self.editor.run(&format!("{action} {} {}", self.editor.free_name(is_map), path.display()));
        }
        kept
    }

    /// Its own, unless another file has that.
    fn free_path(&self, path: &Path, bytes: &[u8]) -> PathBuf {
        let numbered =
            (2..).map(|number| format!("{}-{number}.{}", files::stem(path), files::ending(path)).into());
        let mut names = std::iter::once(path.to_path_buf()).chain(numbered);
        names
            .find(|name| self.files.read(name, u64::MAX).ok().is_none_or(|old| old == bytes))
            .unwrap_or_default()
    }

    fn follow(&mut self, blocks: u64, took_message: bool) {
        while self.follower.blocks_played < blocks {
            self.follower.play_block();
            self.unheard.extend(self.follower.player.report());
            // Nothing is drawn in a hidden tab, but a set list must still go on.
            if self.unheard.len() > MOST_WAITING_REPORTS {
                self.unheard.pop_front().into_iter().for_each(|report| self.editor.accept(report));
            }
        }
        if let Some(message) = took_message.then(|| self.on_their_way.pop_front()).flatten() {
            self.follower.player.handle(message);
        }
        for output in self.follower.player.take_outputs() {
            match (output, &mut self.take) {
                (Output::Notice(Notice::Problem(text)), _) => self.editor.complain(text),
                (Output::Recorded(_, Piece::Entry(entry)), Some((_, writer, text))) => {
                    *text += &writer.lines(entry)
                }
                (Output::RecordingEnded(_), Some((path, _, text))) => {
                    Event::Download(&path.to_string_lossy()).send(text.as_bytes());
                    self.editor.say(format!("recorded {}", path.display()));
                    self.files
                        .unkept
                        .borrow_mut()
                        .insert(path.to_string_lossy().into(), std::mem::take(text).into());
                }
                _ => {}
            }
        }
    }

    fn draw(&mut self, size: Option<(usize, usize)>, now: f64, heard: f64) {
        let is_heard = |report: &Report| crate::time::seconds(report.snapshot.now) <= heard;
        let count = self.unheard.iter().take_while(|report| is_heard(report)).count();
        if let Some(report) = self.unheard.drain(..count).next_back() {
            self.editor.accept(report);
        }
        let status = Status {
            is_recording: self.follower.player.is_recording(),
            export_percent: self.export_percent,
            ..Status::default()
        };
        self.editor.update(Duration::from_secs_f64(now.max(0.0)), size.unwrap_or((WIDTH, HEIGHT)), status);
        if std::mem::replace(&mut self.size, size) == size && !self.editor.needs_drawing() {
            return;
        }
        self.editor.draw(&mut self.canvas);
        let mut picture = Canvas::default();
        if size.is_none() {
            self.editor.draw_projection(&mut picture, (WIDTH, HEIGHT));
        }
        let shown = if size.is_some() { &self.canvas } else { &picture };
        let rgba: Vec<[u8; 4]> = shown.pixels.iter().map(|pixel| (pixel << 8 | 0xFF).to_be_bytes()).collect();
        Event::Picture(shown.width, shown.height).send(rgba.as_flattened());
        let summary = self.editor.summary();
        if summary != self.summary {
            Event::Summary(&summary).send(&[]);
            self.summary = summary;
        }
    }

    fn send(&mut self, message: Message) -> Result<()> {
        send_to_worklet(&message)?;
        self.on_their_way.push_back(message);
        Ok(())
    }
}

impl EditorHost for Page {
    fn editor(&mut self) -> &mut Editor {
        &mut self.editor
    }

    fn grant(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Engine(input, document) => self.send(Message::Editor(input, document))?,
            Request::Copy(text) => Event::Copy(text).send(&[]),
            Request::Paste => Event::Paste.send(&[]),
            Request::ToggleFullscreen => Event::Fullscreen.send(&[]),
            Request::Render(_) if self.export_percent.is_some() => {
                bail!("an export is running; `cancel` stops it")
            }
            Request::Render(words) => {
                let line = render_line::parse(&words)?;
                export::format(&line)?;
                let take = line.take.map(|path| self.files.read_text(&path, LARGEST_TAKE)).transpose()?;
                let job = Job { words, link: self.editor.current_song()?.link_fragment()?, take };
                self.export_percent = Some(0);
                Event::Export.send(&serde_json::to_vec(&job).map_err(Error::new)?);
            }
            Request::CancelExport => {
                self.export_percent.take().ok_or_else(|| Error::new("no export is running"))?;
                Event::CancelExport.send(&[]);
                self.editor.say("cancelled");
            }
            Request::Record(path) if files::ending(&path) != "take" => {
                bail!("the page records a .take, and `render x.wav --take` makes its sound")
            }
            Request::Record(_) if self.follower.player.is_recording() => bail!("a take is being recorded"),
            // The worklet need not know, since recording changes no sound.
            Request::Record(path) => {
                self.take =
                    Some((path.file_name().unwrap_or_default().into(), TakeWriter::default(), String::new()));
                self.follower.player.handle(Message::Record(0, Medium::Take));
            }
            Request::StopRecording => self.follower.player.handle(Message::StopRecording),
            Request::Export(_)
            | Request::Projector(_)
            | Request::GearConfig(..)
            | Request::Learn(_)
            | Request::Quit => {
                bail!("that needs the desktop program")
            }
        }
        Ok(())
    }
}
