//! Everything that the editor can be told to do. A key is bound to a line that could also be typed at the prompt.

use super::guide::Guide;
use super::instrument_panel::InstrumentPanel;
use super::sprite_panel::SpritePanel;
use super::{Bindings, Editor, Focus, Key, Request};
use crate::command::Timed;
use crate::error::{Result, bail};
use crate::grid::{LIMIT, Place};
use crate::view::ThemeName;

pub struct Action {
    /// Its name, then its argument: in capitals, and in brackets if it can be left out.
    pub usage: &'static str,
    keys: Keys,
    pub summary: &'static str,
    pub run: fn(&mut Editor, &str) -> Result<()>,
}

enum Keys {
    /// Each key, with its argument after a space if it has one.
    Listed(&'static [&'static str]),
    /// The four arrows, with these modifiers.
    Arrows(&'static str),
    /// F5 to F12 with these modifiers, counting from this number.
    Eight(&'static str, usize),
}
use Keys::{Arrows, Eight, Listed};

impl Action {
    pub fn name(&self) -> &'static str {
        self.usage.split(' ').next().unwrap_or_default()
    }

    pub fn takes_argument(&self) -> bool {
        self.usage.contains(' ')
    }

    pub fn needs_argument(&self) -> bool {
        self.usage.split(' ').nth(1).is_some_and(|argument| !argument.starts_with('['))
    }
}

const fn action(
    usage: &'static str,
    keys: Keys,
    summary: &'static str,
    run: fn(&mut Editor, &str) -> Result<()>,
) -> Action {
    Action { usage, keys, summary, run }
}

fn way(name: &str) -> Result<(i32, i32)> {
    let Some(step) = Key::parse(name).ok().and_then(|key| key.code.arrow()) else {
        bail!("the way is left, right, up or down")
    };
    Ok(step)
}

fn flip(flag: &mut bool) -> Result<()> {
    *flag = !*flag;
    Ok(())
}

fn go(editor: &mut Editor, x: usize, y: usize) -> Result<()> {
    editor.go_to(Place::new(x, y), false);
    Ok(())
}

const MOVING: &[Action] = &[
    action("go WAY", Arrows(""), "Moves the cursor.", |e, to| e.walk(way(to)?, 1, false)),
    action("leap WAY", Arrows("ctrl+"), "Moves the cursor by eight.", |e, to| e.walk(way(to)?, 8, false)),
    action("page WAY", Listed(&["pageup up", "pagedown down"]), "Moves the cursor by a page.", |e, to| {
        e.walk(way(to)?, e.layout().grid_view.span().1 as i32, false)
    }),
    action("row-start", Listed(&["home"]), "Goes to the row's start.", |e, _| go(e, 0, e.cursor.y)),
    action("row-end", Listed(&["end"]), "Goes past the row's last filled cell.", |e, _| {
        let last =
            e.analysis().grid().row(e.cursor.y).iter().rposition(|cell| *cell != crate::grid::cell::EMPTY);
        go(e, last.map_or(0, |x| x + 1), e.cursor.y)
    }),
    action("top", Listed(&["ctrl+home"]), "Goes to the top left.", |e, _| go(e, 0, 0)),
    action("bottom", Listed(&["ctrl+end"]), "Goes below the last filled row.", |e, _| {
        go(e, 0, (e.analysis().grid().used_size().1 + 1).min(LIMIT))
    }),
    action("next-row", Listed(&["enter"]), "Goes down a row, to the column where typing began.", |e, _| {
        go(e, e.margin, e.cursor.y + 1)
    }),
    action("select WAY", Arrows("shift+"), "Stretches the selection. So does dragging.", |e, to| {
        e.walk(way(to)?, 1, true)
    }),
    action("select-all", Listed(&["ctrl+a"]), "Selects every filled cell.", |e, _| {
        let (width, height) = e.document().grid.used_size();
        e.anchor = Place::new(width.max(1) - 1, height.max(1) - 1);
        e.go_to(Place::default(), true);
        Ok(())
    }),
    action("find TEXT", Listed(&["ctrl+f"]), "Finds text in the grid.", Editor::find),
    action("find-next [TEXT]", Listed(&["ctrl+g"]), "Finds it again.", Editor::find),
];

const EDITING: &[Action] = &[
    action("erase", Listed(&["delete"]), "Empties the selection.", |e, _| e.erase()),
    action(
        "erase-back",
        Listed(&["backspace"]),
        "Empties the cell to the left, or the selection.",
        |e, _| e.erase_back(),
    ),
    action("stay", Listed(&["insert", "ctrl+i"]), "Switches whether typing moves the cursor.", |e, _| {
        flip(&mut e.stays)
    }),
    action(
        "nudge WAY",
        Listed(&["alt+up up", "alt+down down"]),
        "Changes values by 1, and notes by a semitone.",
        |e, to| e.nudge(-way(to)?.1),
    ),
    action("copy", Listed(&["ctrl+c"]), "Copies the selection as plain text.", |e, _| e.copy()),
    action("cut", Listed(&["ctrl+x"]), "Copies the selection and empties it.", |e, _| {
        e.copy().and_then(|()| e.erase())
    }),
    action("move WAY", Arrows("ctrl+shift+"), "Moves the selected block.", |e, to| e.move_block(way(to)?)),
    action("insert-rows", Listed(&["ctrl+j"]), "Inserts as many rows as are selected.", |e, _| {
        e.splice(true, true)
    }),
    action("delete-rows", Listed(&["ctrl+d"]), "Deletes the selected rows.", |e, _| e.splice(true, false)),
    action(
        "insert-columns",
        Listed(&["ctrl+shift+j"]),
        "Inserts as many columns as are selected.",
        |e, _| e.splice(false, true),
    ),
    action("delete-columns", Listed(&["ctrl+shift+d"]), "Deletes the selected columns.", |e, _| {
        e.splice(false, false)
    }),
    action("comment", Listed(&["ctrl+e"]), "Comments the selection or the row out, or back in.", |e, _| {
        e.comment_out()
    }),
    action(
        "keep",
        Listed(&["ctrl+l"]),
        "Makes what operators wrote part of the song: the selection, or all.",
        |e, _| e.keep(),
    ),
];

const PLAYING: &[Action] = &[
    action(
        "pause",
        Listed(&["space"]),
        "Plays or pauses. In a comment or a text, Space types a space.",
        |e, _| e.play_or_pause(),
    ),
    action("restart", Listed(&["ctrl+r"]), "Starts again from the song as it is written.", |e, _| {
        e.command(Timed::parse("restart")?)
    }),
    action("step", Listed(&["ctrl+u"]), "Pauses, and plays one tick.", |e, _| e.step()),
    action(
        "seek BAR",
        Listed(&["ctrl+b"]),
        "Goes to where playing from the start would be at a bar.",
        Editor::seek,
    ),
    action(
        "fire",
        Listed(&["ctrl+enter"]),
        "Fires the operator under the cursor, or the one that reads it.",
        |e, _| e.fire(),
    ),
    action(
        "part N",
        Eight("", 1),
        "Switches a part on or off at the next bar, counting down the grid.",
        Editor::toggle_part,
    ),
    action("mute VOICE", Eight("shift+", 0), "Mutes a voice. So does a click on its scope.", |e, voice| {
        e.command(Timed::parse(&format!("mute:{voice}"))?)
    }),
    action(
        "solo VOICE",
        Eight("ctrl+", 0),
        "Solos a voice. So does a right click on its scope.",
        |e, voice| e.command(Timed::parse(&format!("solo:{voice}"))?),
    ),
    action("tap", Listed(&["ctrl+t"]), "Taps the tempo.", |e, _| e.tap()),
    action(
        "tempo CHANGE",
        Listed(&["alt+left -1", "alt+right 1"]),
        "Nudges the tempo, for this performance.",
        Editor::nudge_tempo,
    ),
    action("panic", Listed(&["shift+escape"]), "Cuts every note dead.", |e, _| {
        e.command(Timed::parse("panic")?)
    }),
    action(
        "hold",
        Listed(&["ctrl+h"]),
        "Holds edits back. Given again, lands them whole on the next bar.",
        |e, _| e.toggle_hold(),
    ),
    action(
        "next",
        Listed(&["ctrl+n"]),
        "Starts the set list's next song on the bar, or the next built-in one.",
        |e, _| e.step_song(1),
    ),
    action("previous", Listed(&["ctrl+shift+n"]), "Likewise, the song before.", |e, _| e.step_song(-1)),
    action(
        "record [FILE]",
        Listed(&["ctrl+shift+r"]),
        "Records a .take or a .wav from now, or stops recording.",
        Editor::record,
    ),
    action("projector", Listed(&["ctrl+p"]), "Opens or closes the projector window.", |e, _| {
        e.request(Request::ToggleProjector)
    }),
    action("project-grid", Listed(&["ctrl+shift+p"]), "Shows or hides the grid on the projector.", |e, _| {
        flip(&mut e.projects_grid)
    }),
];

const SONG: &[Action] = &[
    action("undo", Listed(&["ctrl+z"]), "Undoes your last edit. The song plays on.", |e, _| e.travel(true)),
    action("redo", Listed(&["ctrl+y", "ctrl+shift+z"]), "Redoes it.", |e, _| e.travel(false)),
    action("paste", Listed(&["ctrl+v"]), "Pastes plain text into the grid or the prompt.", |e, _| {
        e.request(Request::Paste)
    }),
    action("save", Listed(&["ctrl+s"]), "Saves, keeping the file's comments and order.", |e, _| e.save()),
    action("save-as FILE", Listed(&["ctrl+shift+s"]), "Saves under another name.", Editor::save_as),
    action(
        "open SONG",
        Listed(&["ctrl+o"]),
        "Opens a file or a built-in song. This one stays open too.",
        Editor::open,
    ),
    action("new [orca]", Listed(&[]), "Starts an empty song.", Editor::new_song),
    action("reload", Listed(&[]), "Reads the file again, as one undo step.", |e, _| e.reload()),
    action("sample NAME FILE", Listed(&[]), "Adds or replaces a sample.", Editor::add_sample),
    action(
        "map NAME FILE",
        Listed(&[]),
        "Shows a tile map's summary, then adds or replaces it.",
        Editor::add_map,
    ),
    action(
        "render FILE [OPTIONS]",
        Listed(&[]),
        "Exports in the background, with the command line's options.",
        Editor::render,
    ),
    action("cancel", Listed(&[]), "Cancels the export.", |e, _| e.request(Request::CancelExport)),
    action("quit", Listed(&["ctrl+q"]), "Quits, and asks first if there is unsaved work.", |e, _| e.quit()),
];

const WINDOW: &[Action] = &[
    action("guide", Listed(&["f1"]), "Opens the guide to operators and keys.", |e, _| {
        e.toggle_focus(Focus::Guide(Guide::new(e)))
    }),
    action("instrument", Listed(&["f2"]), "Opens the instrument panel.", |e, _| {
        e.toggle_focus(Focus::Instrument(InstrumentPanel::new(e)))
    }),
    action("sprite", Listed(&["f3"]), "Opens the sprite panel.", |e, _| {
        e.toggle_focus(Focus::Sprite(SpritePanel::new(e)))
    }),
    action("timeline", Listed(&["f4"]), "Edits the schedule.", |e, _| {
        e.toggle_focus(Focus::Timeline(Place::new(e.bar_index(), 0)))
    }),
    action(
        "prompt [TEXT]",
        Listed(&["ctrl+k"]),
        "Opens the prompt. Tab completes, and Up recalls.",
        Editor::open_prompt,
    ),
    action("back", Listed(&["escape"]), "Closes a panel, or drops the selection.", |e, _| {
        e.focus = Focus::Grid;
        e.anchor = e.cursor;
        Ok(())
    }),
    action(
        "zoom WAY",
        Listed(&["ctrl+pageup up", "ctrl+pagedown down"]),
        "Makes the grid larger or smaller.",
        |e, to| e.zoom(-way(to)?.1),
    ),
    action("theme", Listed(&[]), "Switches between the dark and the light theme.", |e, _| {
        e.preferences.theme =
            if e.preferences.theme == ThemeName::Dark { ThemeName::Light } else { ThemeName::Dark };
        Ok(())
    }),
];

const fn gear(
    usage: &'static str,
    summary: &'static str,
    run: fn(&mut Editor, &str) -> Result<()>,
) -> Action {
    action(usage, Listed(&[]), summary, run)
}

const GEAR: &[Action] = &[
    gear("device [NAME]", "Chooses the audio device by part of its name.", |e, name| {
        e.request(Request::GearConfig("device", name.into()))
    }),
    gear("midi-out [NAME]", "Chooses the MIDI output, or none.", |e, name| {
        e.request(Request::GearConfig("midi_out", name.into()))
    }),
    gear("midi-in [NAME]", "Chooses the MIDI input, or none.", |e, name| {
        e.request(Request::GearConfig("midi_in", name.into()))
    }),
    gear("offset MS", "Sends MIDI and OSC later, or earlier.", |e, ms| {
        e.request(Request::GearConfig("offset", ms.into()))
    }),
    gear("keyboard VOICE [INSTRUMENT]", "Chooses what a MIDI keyboard plays.", |e, line| {
        e.request(Request::GearConfig("keyboard", line.into()))
    }),
    gear("note-entry", "Switches whether a MIDI keyboard enters notes at the cursor.", |e, _| {
        flip(&mut e.enters_notes)
    }),
    gear(
        "learn COMMAND",
        "Binds the next MIDI control that moves. With set:a, a knob sets the variable.",
        |e, command| e.request(Request::Learn(command.into())),
    ),
];

pub const GROUPS: [(&str, &[Action]); 6] = [
    ("Moving", MOVING),
    ("Editing", EDITING),
    ("Playing", PLAYING),
    ("The song", SONG),
    ("The window", WINDOW),
    ("Other gear", GEAR),
];

pub fn all() -> impl Iterator<Item = &'static Action> {
    GROUPS.into_iter().flat_map(|(_, actions)| actions)
}

/// Such a line is not run by a key while a panel hides the grid.
pub fn works_on_the_grid(line: &str) -> bool {
    MOVING.iter().chain(EDITING).any(|action| line.split(' ').next() == Some(action.name()))
}

/// Such a line is run by its key even while a question waits.
pub fn steers_the_show(line: &str) -> bool {
    let (name, argument) = line.split_once(' ').unwrap_or((line, ""));
    matches!(
        (name, argument.is_empty()),
        ("pause" | "panic" | "tap" | "next" | "previous" | "record" | "projector", _)
            | ("part" | "mute" | "solo" | "tempo", false)
    )
}

pub fn default_bindings() -> Bindings {
    let mut bindings = Bindings::default();
    for action in all() {
        let keys: Vec<String> = match action.keys {
            Listed(keys) => keys.iter().map(|key| key.to_string()).collect(),
            Arrows(modifiers) => {
                ["left", "right", "up", "down"].map(|way| format!("{modifiers}{way} {way}")).into()
            }
            Eight(modifiers, first) => {
                (0..8).map(|index| format!("{modifiers}f{} {}", 5 + index, first + index)).collect()
            }
        };
        for key in keys {
            let (key, argument) = key.split_once(' ').unwrap_or((&key, ""));
            bindings.bind(
                Key::parse(key).expect("default keys are valid"),
                format!("{} {argument}", action.name()).trim_end(),
            );
        }
    }
    bindings
}
