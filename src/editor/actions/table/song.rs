//! Actions on the whole song and its files.

use super::{Action, Listed, action};
use crate::editor::actions::{assets, output, saving, snippets, songs};
use crate::editor::host::Request;

pub const ACTIONS: &[Action] = &[
    action(
        "undo",
        Listed(&["ctrl+z"]),
        "Undoes your last edit, or a whole drag. The song plays on.",
        |workspace, _| workspace.model.undo(),
    ),
    action("redo", Listed(&["ctrl+y", "ctrl+shift+z"]), "Redoes it.", |workspace, _| workspace.model.redo()),
    action("paste", Listed(&["ctrl+v"]), "Pastes plain text into the grid or the prompt.", |workspace, _| {
        workspace.model.request(Request::Paste)
    }),
    action("save", Listed(&["ctrl+s"]), "Saves, keeping the file's comments and order.", |workspace, _| {
        saving::save(workspace)
    }),
    action("save-as FILE", Listed(&["ctrl+shift+s"]), "Saves under another name.", saving::save_as),
    action(
        "open SONG",
        Listed(&["ctrl+o"]),
        "Opens a file or a built-in song. This one stays open too.",
        songs::open_song,
    ),
    action(
        "look [SONG]",
        Listed(&[]),
        "Shows a song, or the set's next, to read or edit while this one plays on. Given again, comes back.",
        songs::look_at,
    )
    .in_menu(&["o"]),
    action(
        "snippet NAME",
        Listed(&[]),
        "Inserts a snippet, held back while the song plays.",
        |workspace, name| snippets::insert(&mut workspace.model, name),
    )
    .in_menu(&["v"]),
    action(
        "save-snippet NAME",
        Listed(&[]),
        "Saves the selection as a snippet, with all that it uses.",
        snippets::save,
    )
    .in_menu(&["V"]),
    action("new [orca]", Listed(&[]), "Starts an empty song.", songs::new_song).in_menu(&["N"]),
    action("reload", Listed(&[]), "Reads the file again, as one undo step.", |workspace, _| {
        saving::reload(workspace)
    })
    .in_menu(&["L"]),
    action(
        "borrow NAME SONG",
        Listed(&[]),
        "Takes an instrument from another song. 3:z takes its 3 as this song's z.",
        assets::borrow_instrument,
    )
    .in_menu(&["B"]),
    action("sample NAME FILE", Listed(&[]), "Adds or replaces a sample.", assets::add_sample).in_menu(&["S"]),
    action(
        "map NAME FILE",
        Listed(&[]),
        "Shows a tile map's summary, then adds or replaces it.",
        assets::add_map,
    )
    .in_menu(&["M"]),
    action(
        "render FILE [OPTIONS]",
        Listed(&[]),
        "Exports in the background, with the command line's options.",
        output::render,
    )
    .in_menu(&["e"]),
    action("cancel", Listed(&[]), "Cancels the export.", |workspace, _| {
        workspace.model.request(Request::CancelExport)
    })
    .in_menu(&["c"]),
    action("quit", Listed(&["ctrl+q"]), "Quits, and asks first if there is unsaved work.", |workspace, _| {
        saving::quit(workspace)
    }),
];
