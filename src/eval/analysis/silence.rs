//! Orca patches that were written to play other programs, and so make no sound here.

use crate::eval::{Art, Dialect, GridAnalysis, Kind};

use crate::grid::Grid;
use crate::sound::Kit;

const SENDERS: [(char, &str); 4] = [(';', "UDP"), ('=', "OSC"), ('!', "MIDI controls"), ('?', "pitch bends")];

/// A warning, if the grid is an Orca patch that sends messages and has no note to play.
pub fn silent_patch(grid: &Grid, dialect: Dialect) -> Option<String> {
    if !dialect.is_orca() {
        return None;
    }
    let analysis = GridAnalysis::new(grid, dialect, None, &Kit::built_in(), &Art::built_in());
    // A note operator that is held now may be copied or let go later, unless it is only part of a text.
    let is_text = |place| {
        analysis
            .reader(place)
            .is_some_and(|reading| matches!(reading.port.kind, Kind::Text | Kind::Comment | Kind::Command))
    };
    if grid.filled().any(|(place, cell)| matches!(cell, ':' | '%') && !is_text(place)) {
        return None;
    }
    let runs = |glyph: char| analysis.operators().any(|(_, operator)| operator.glyph == glyph);
    let sent: Vec<&str> =
        SENDERS.into_iter().filter(|(glyph, _)| runs(*glyph)).map(|(_, what)| what).collect();
    (!sent.is_empty()).then(|| {
        format!(
            "this patch can make no sound: it only sends {}, and the chip plays only : and %",
            sent.join(" and ")
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(rows: &str, dialect: Dialect) -> Option<String> {
        silent_patch(&Grid::parse(rows, 1).unwrap().0, dialect)
    }

    #[test]
    fn a_patch_that_only_sends_says_what_it_sends() {
        for dialect in [Dialect::Orca, Dialect::OrcaC, Dialect::OrcaJs] {
            let warning = warning("#.by:me.#\nD4....D4\n.;a:b..=a11", dialect).unwrap();
            assert!(warning.contains("can make no sound: it only sends UDP and OSC,"), "{warning}");
        }
    }

    #[test]
    fn a_patch_that_may_play_a_note_or_that_sends_nothing_has_no_warning() {
        for rows in ["D4\n.;a.:03C", "D4\n.;a.11X%", "1C4", "#.;a.#"] {
            assert_eq!(warning(rows, Dialect::Orca), None, "{rows}");
        }
        assert_eq!(warning("D4\n*;stop", Dialect::Chipgrid), None);
    }
}
