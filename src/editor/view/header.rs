//! The top line: the transport, what is waiting, and the song's name.

use crate::editor::layout::Layout;
use crate::editor::model::Model;
use crate::view::{Canvas, Theme};

pub fn draw(model: &Model, canvas: &mut Canvas, layout: &Layout, theme: &Theme) {
    let font = layout.font;
    let snapshot = &model.engine.snapshot;
    let document = model.document();
    let status = &model.host.status;
    canvas.fill(layout.header, theme.panel);
    let meter = document.song.meter;
    let mut line = layout.header;
    let swing = if snapshot.tempo.swing.value() > 50.0 {
        format!("  swing {}", snapshot.tempo.swing)
    } else {
        String::new()
    };
    let (state, colour) = match model.engine.is_playing() {
        _ if status.awaits_click => (" CLICK TO PLAY", theme.cursor),
        true => (" PLAYING", theme.output),
        false => (" PAUSED ", theme.sound),
    };
    canvas.write(font, &mut line, state, colour);
    let bpm = (snapshot.tempo.bpm.value() * 100.0).round() / 100.0;
    let bar = snapshot.bar.number;
    let beat = snapshot.bar.beat(meter);
    let bars = model.bar_count();
    let of = if bar <= bars as u64 { format!("/{bars}") } else { String::new() };
    canvas.write(font, &mut line, &format!("  bar {bar:>2}{of}  beat {beat}  {bpm} bpm{swing}"), theme.text);
    let waiting: Vec<String> = snapshot.waiting.iter().take(4).map(ToString::to_string).collect();
    let tags = [
        (status.is_silent.then(|| "NO AUDIO DEVICE".into()), theme.mistake),
        ((status.underruns > 0).then(|| format!("underruns {}", status.underruns)), theme.mistake),
        (snapshot.repeat.map(|(first, last)| format!("LOOP {first}-{last}")), theme.playhead),
        (
            model.list.aside.map(|_| {
                format!(
                    "LOOKING; {} plays",
                    crate::error::excerpt(&model.list.documents[model.list.playing].name())
                )
            }),
            theme.cursor,
        ),
        ((snapshot.level != 0.0).then(|| format!("{:+.0} dB", snapshot.level)), theme.sound),
        (
            (snapshot.transposition != 0).then(|| format!("transposed {:+}", snapshot.transposition)),
            theme.sound,
        ),
        (snapshot.is_black.then(|| "BLACKOUT".into()), theme.sound),
        (status.is_recording.then(|| "RECORDING".into()), theme.cursor),
        (status.export_percent.map(|percent| format!("export {percent}%")), theme.logic),
        (model.cursor.stays.then(|| "CURSOR STAYS".into()), theme.logic),
        (model.cursor.enters_notes.then(|| "NOTE ENTRY".into()), theme.logic),
        (model.engine.held.is_some().then(|| "HOLDING EDITS".into()), theme.bang),
        (snapshot.edits_are_waiting.then(|| "edits on the bar".into()), theme.bang),
        (snapshot.song_is_waiting.then(|| "next song on the bar".into()), theme.bang),
        ((!waiting.is_empty()).then(|| waiting.join(" ")), theme.bang),
    ];
    let count = model.list.documents.len();
    let is_kept = model.host.storage.keeps_songs();
    let place = if count > 1 && !is_kept {
        format!(" ({} of {count})", model.list.shown() + 1)
    } else {
        String::new()
    };
    let name = format!(
        "{}{}{place} ",
        crate::error::excerpt(&document.name()),
        if document.is_unsaved() && !is_kept { " *" } else { "" }
    );
    canvas.write(font, &mut line.cut_right(name.chars().count() * font.width), &name, theme.text);
    for (tag, colour) in tags.into_iter().filter_map(|(tag, colour)| Some((tag?, colour))) {
        canvas.write(font, &mut line, &format!("   {tag}"), colour);
    }
}
