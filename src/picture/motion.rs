//! Time on the screen, and how a step is spread over it. Time counts in ticks of even length, whatever the swing.

use crate::grid::Place;
use crate::stored::{LARGEST, stored};
use crate::time::{CPU_HZ, Cycle};

const FRAMES_A_SECOND: u64 = 60;
/// Operators past this many do not glide.
const MOST_MOVERS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    /// The picture changes only on ticks.
    Stepped,
    Smooth,
}

/// The cycle on which the frame that holds `now` began.
pub fn frame_start(now: Cycle) -> Cycle {
    (now * FRAMES_A_SECOND / CPU_HZ * CPU_HZ).div_ceil(FRAMES_A_SECOND)
}

/// The tick that is playing, as the screen needs to know it.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    pub is_smooth: bool,
    /// Ticks played before this one.
    pub played: u64,
    /// Its place in the song.
    pub t: u64,
    pub began: Cycle,
    pub cycles_a_tick: f64,
    /// In ticks: the latest that swing makes any, and how late it makes this one and the next.
    pub lateness: f64,
    pub late_by: [f64; 2],
    pub ticks_per_beat: u64,
    pub ticks_per_bar: u64,
}

stored!(Clock {
    "smooth": is_smooth;
    "played": played where AtMost(LARGEST);
    "t": t where AtMost(LARGEST);
    "began": began;
    "cycles_a_tick": cycles_a_tick where AtMost(LARGEST);
    "lateness": lateness where AtMost(16.0);
    "late_by": late_by where AtMost(16.0);
    "ticks_per_beat": ticks_per_beat where AtMost(64.0);
    "ticks_per_bar": ticks_per_bar where AtMost(4096.0);
});

impl Clock {
    pub fn start(&self) -> f64 {
        self.played as f64 + self.late_by[0]
    }

    pub fn end(&self) -> f64 {
        (self.played + 1) as f64 + self.late_by[1]
    }

    /// It stands still from the tick's end, so a paused picture is frozen.
    pub fn time_at(&self, cycle: Cycle) -> f64 {
        if !self.is_smooth {
            return self.start();
        }
        (self.start() + cycle.saturating_sub(self.began) as f64 / self.cycles_a_tick.max(1.0)).min(self.end())
    }

    /// The song's position in beats.
    pub fn beats(&self, time: f64) -> f64 {
        (self.t as f64 + time - self.played as f64) / self.ticks_per_beat.max(1) as f64
    }

    /// So many ticks from this one. It runs late by the swing, so that it starts when even a late tick has come.
    pub fn span(&self, ticks: u64) -> Span {
        let start = self.played as f64 + self.lateness;
        Span { start, end: start + ticks as f64 }
    }

    /// The ticks since an earlier one, unless that is more than a bar.
    fn since(&self, played: u64) -> Option<u64> {
        self.played.checked_sub(played).filter(|ticks| (1..=self.ticks_per_bar).contains(ticks))
    }
}

/// The default is over before any time.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub start: f64,
    pub end: f64,
}

stored!(Span {
    "start": start where AtMost(LARGEST);
    "end": end where AtMost(LARGEST);
});

impl Span {
    /// From 0 to 1.
    pub fn progress(&self, time: f64) -> f64 {
        if time >= self.end { 1.0 } else { ((time - self.start) / (self.end - self.start)).clamp(0.0, 1.0) }
    }
}

/// A place, then a size or a second place.
pub type Pose = [f64; 4];

#[derive(Clone, Copy, Default)]
pub struct Glide {
    pub from: Pose,
    pub to: Pose,
    pub span: Span,
}

stored!(Glide {
    "from": from where Between(-1e17, 1e17);
    "to": to where Between(-1e17, 1e17);
    "span": span;
});

impl Glide {
    pub fn still(pose: Pose) -> Self {
        Self { from: pose, to: pose, span: Span::default() }
    }

    pub fn at(&self, time: f64) -> Pose {
        let progress = self.span.progress(time);
        std::array::from_fn(|index| self.from[index] + (self.to[index] - self.from[index]) * progress)
    }
}

/// What one operator did last. Its next step is taken to come as long after this one as this did after the last.
#[derive(Clone, Copy, Default)]
struct Mover {
    place: Place,
    fired: u64,
    moved: u64,
    bangs: u8,
    glide: Glide,
}

stored!(Mover {
    "place": place;
    "fired": fired;
    "moved": moved;
    "bangs": bangs;
    "glide": glide;
});

/// In reading order.
#[derive(Clone)]
pub struct Movers {
    list: Vec<Mover>,
}

stored!(Movers { "list": list; });

impl Movers {
    pub fn new() -> Self {
        Self { list: Vec::with_capacity(MOST_MOVERS) }
    }

    fn find(&mut self, place: Place, clock: &Clock, pose: Pose) -> Option<&mut Mover> {
        let index = match self.list.binary_search_by_key(&place, |mover| mover.place) {
            Ok(index) => index,
            Err(_) if self.list.len() >= MOST_MOVERS => return None,
            Err(index) => {
                let now = clock.played;
                self.list.insert(
                    index,
                    Mover { place, fired: now, moved: now, bangs: 0, glide: Glide::still(pose) },
                );
                index
            }
        };
        self.list.get_mut(index)
    }

    /// Makes room, by dropping operators that have not been banged for a bar.
    pub fn forget_idle(&mut self, clock: &Clock) {
        if self.list.len() >= MOST_MOVERS {
            self.list.retain(|mover| clock.since(mover.fired).is_some());
        }
    }

    /// The time until an operator is next expected, and how often it has been banged before.
    pub fn bang(&mut self, place: Place, clock: &Clock) -> (Span, u8) {
        let Some(mover) = self.find(place, clock, Pose::default()) else { return (Span::default(), 0) };
        let ticks = clock.since(mover.fired).unwrap_or(1);
        let before = mover.bangs;
        mover.fired = clock.played;
        mover.bangs = before.wrapping_add(1);
        (if clock.is_smooth { clock.span(ticks) } else { Span::default() }, before)
    }

    /// How something that is now put at `pose` moves until its next bang. Each half of the pose glides if it has
    /// changed by no more than its reach, and otherwise cuts.
    pub fn glide(&mut self, place: Place, clock: &Clock, pose: Pose, reach: [f64; 2]) -> Glide {
        let mover = if clock.is_smooth { self.find(place, clock, pose) } else { None };
        let Some(mover) = mover else { return Glide::still(pose) };
        let now = clock.start();
        let gap = clock.since(mover.fired);
        mover.fired = clock.played;
        let Some(gap) = gap else {
            mover.moved = clock.played;
            mover.glide = Glide::still(pose);
            return mover.glide;
        };
        if pose != mover.glide.to {
            let mut from = mover.glide.at(now);
            for (half, reach) in [0..2, 2..4].into_iter().zip(reach) {
                if half.clone().any(|index| (pose[index] - mover.glide.to[index]).abs() > reach) {
                    from[half.clone()].copy_from_slice(&pose[half]);
                }
            }
            let ticks = clock.since(mover.moved).unwrap_or(clock.ticks_per_bar);
            mover.glide = Glide { from, to: pose, span: Span { start: now, end: clock.span(ticks).end } };
            mover.moved = clock.played;
        }
        let span = Span { start: now, end: clock.span(gap).end.min(mover.glide.span.end) };
        let from = mover.glide.at(now);
        if from == pose { Glide::still(pose) } else { Glide { from, to: mover.glide.at(span.end), span } }
    }
}
