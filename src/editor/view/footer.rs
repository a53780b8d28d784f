//! The bottom lines: a hint, and a message.

use crate::editor::edits::sounding;
use crate::editor::layout::Layout;
use crate::editor::model::Model;
use crate::eval::tune::Spot;
use crate::eval::{self, Dialect};
use crate::view::{Canvas, Theme, is_odd_count, wrap};

/// What the cell under the cursor means.
pub fn hint(model: &Model) -> String {
    let song = &model.document().song;
    if model.document().grid.filled().next().is_some() {
        let meaning = eval::describe(model.analysis(), model.cursor.place, &song.kit, &song.art);
        let notes = sounding::notes_at_cursor(&model.context());
        let together =
            if notes.len() > 1 { format!(" · sounding {}", notes.join(" ")) } else { String::new() };
        return meaning + &place_in_tune(model).unwrap_or_default() + &together;
    }
    match song.dialect {
        Dialect::Chipgrid => {
            "For a first tune, type `0|C.E.G.E.| with a backtick first. Notes are capitals.".into()
        }
        orca => format!("For a first sound, type D4, then Enter, then *:0{}C", orca.middle_octave()),
    }
}

/// " · bar 2 of 8, beat 3 + 1/2 · 16 cells"
fn place_in_tune(model: &Model) -> Option<String> {
    let (tune, Spot::Cell { bar, cell } | Spot::Mark { bar, cell, .. }) =
        model.analysis().spot(model.cursor.place)?
    else {
        return None;
    };
    let meter = model.document().song.meter;
    let cells = tune.cells_in(bar);
    let ticks = model.extent().ticks_in(tune, bar) as usize;
    // In parts of a beat.
    let (into_bar, parts) = (cell * ticks, cells * meter.ticks_per_beat as usize);
    let rest = into_bar % parts;
    let common = (1..=rest).rfind(|each| rest.is_multiple_of(*each) && parts.is_multiple_of(*each));
    let fraction =
        common.map(|common| format!(" + {}/{}", rest / common, parts / common)).unwrap_or_default();
    let count = match cells {
        1 => "1 cell".into(),
        _ if is_odd_count(cells, ticks) => format!("{cells} cells, an odd count"),
        _ => format!("{cells} cells"),
    };
    let place = format!(
        " · bar {} of {}, beat {}{fraction} · {count}",
        bar + 1,
        tune.bars.len(),
        into_bar / parts + 1
    );
    (!tune.is_follower).then_some(place)
}

pub fn draw(model: &Model, canvas: &mut Canvas, layout: &Layout, theme: &Theme, help: &str) {
    let font = layout.font;
    let mut hint = layout.hint;
    let mut line = layout.message;
    canvas.fill(line, theme.panel);
    hint.cut_left(font.width);
    line.cut_left(font.width);
    let place = format!(" row {}, column {} ", model.cursor.place.y + 1, model.cursor.place.x + 1);
    canvas.write(font, &mut line.cut_right(place.len() * font.width), &place, theme.quiet);
    let tips = [
        ("guide", "guide"),
        ("menu", "menu"),
        ("pause", "play/pause"),
        ("prompt", "commands"),
        ("instrument", "instrument"),
        ("sprite", "sprite"),
        ("timeline", "timeline"),
        ("save", "save"),
    ];
    let tip = |(line, label)| Some(format!("{} {label}", model.preferences.bindings.key_for(line)?));
    let tips = tips.into_iter().filter_map(tip).collect::<Vec<_>>().join(" · ");
    let message = model
        .messages
        .latest
        .as_ref()
        .map(|message| (&message.text, if message.is_error() { theme.mistake } else { theme.output }));
    let fault = model
        .mistakes()
        .get(&model.cursor.place)
        .or(model.messages.standing_fault())
        .map(|fault| (fault, theme.mistake));
    let (text, colour) = message.or(fault).unwrap_or((&tips, theme.quiet));
    // A message too long for its line starts in the hint's place.
    let mut pieces = wrap(text, line.width / font.width);
    pieces.truncate(if *text == tips { 1 } else { 3 });
    canvas.write(font, &mut line, pieces.pop().unwrap_or_default(), colour);
    for piece in pieces.iter().rev() {
        canvas.write(font, &mut hint.cut_bottom(font.height), piece, colour);
    }
    for piece in wrap(help, (hint.width / font.width).saturating_sub(1)) {
        canvas.write(font, &mut hint.cut_top(font.height), piece, theme.text);
    }
}
