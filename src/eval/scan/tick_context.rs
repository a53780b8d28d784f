//! All that operators can reach outside the grid.

use crate::bars::{BarMap, BarPlace, Groove};
use crate::eval::Dialect;
use crate::eval::tune::Tunes;
use crate::grid::Place;
use crate::picture::{Art, Screen};
use crate::sound::midi_router::{Ends, MidiNote};
use crate::sound::{Driver, Kit};
use crate::time::Cycle;
use std::collections::BTreeSet;
use std::ops::Range;

/// What a tick asks of the world beyond the chip and the screen. A range is a text, in [`Signals::texts`].
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    Command(Range<usize>, Place),
    NoteOn {
        note: MidiNote,
        from: Place,
        part: Option<u8>,
    },
    NoteOff {
        from: Place,
    },
    PartSilenced(u8),
    Midi([u8; 3]),
    /// A control change of orca-js. A `$cc` later in the same tick still decides its controller.
    Knob {
        status: u8,
        knob: u8,
        value: u8,
    },
    /// The path, then the values.
    Osc(char, Range<usize>),
    Udp(Range<usize>),
}

/// Kept from tick to tick, so that signalling allocates nothing.
#[derive(Default)]
pub struct Signals {
    pub list: Vec<Signal>,
    pub texts: Vec<char>,
}

impl Signals {
    /// The two Orcas send a tick's messages kind by kind, and only the last `%` of each channel.
    pub fn order_as(&mut self, dialect: Dialect) {
        if !matches!(dialect, Dialect::OrcaC | Dialect::OrcaJs) {
            return;
        }
        let mut has_mono = BTreeSet::new();
        self.list.reverse();
        self.list.retain(|signal| match signal {
            Signal::NoteOn { note, .. } if note.ends != Ends::Nothing => has_mono.insert(note.channel),
            _ => true,
        });
        self.list.reverse();
        self.list.sort_by_key(|signal| match signal {
            Signal::Command(..) => 0,
            Signal::NoteOn { note, .. } if note.ends == Ends::Nothing => 2,
            Signal::NoteOn { .. } => 4,
            _ if dialect == Dialect::OrcaC => 1,
            Signal::Udp(_) => 5,
            Signal::Osc(..) => 6,
            _ => 3,
        });
    }
}

#[derive(Clone, Copy, Default)]
pub struct Moment {
    pub now: Cycle,
    /// The song position, which jumps.
    pub t: u64,
    /// Ticks played, which never do.
    pub played: u64,
    pub bar: BarPlace,
    pub seed: u64,
    pub groove: Groove,
    /// In cycles, with no swing.
    pub straight_tick: f64,
    /// In cycles: how far past `now` the tick truly starts, and how long it lasts.
    pub tick_offset: f64,
    pub tick_length: f64,
    /// A bit for each part whose start the song's `order` decides.
    pub ordered_parts: u64,
}

impl Moment {
    /// The cycle that is a share of the way through the tick.
    pub fn cycle_at(&self, share: f64) -> Cycle {
        // Rounding must not take a time that is on a cycle to the one before.
        let nudge = if share > 0.0 { 1e-6 } else { 0.0 };
        self.now + (self.tick_offset + share * self.tick_length + nudge) as Cycle
    }
}

pub struct TickContext<'a> {
    pub moment: Moment,
    pub kit: &'a Kit,
    pub art: &'a Art,
    pub tunes: &'a Tunes,
    pub bars: &'a BarMap,
    pub driver: &'a mut Driver,
    /// None when nobody will look.
    pub screen: Option<&'a mut Screen>,
    pub signals: &'a mut Signals,
}
