//! The layers, with the strokes that are still on their way and this tick's looks.

use super::looks::{Look, Setting};
use super::motion::{Clock, Glide, Movers, Pose};
use super::stroke::{Change, Shape, Stroke};
use super::surface::Surface;
use super::{Art, BLOCK_PIXELS, CLEAR, HEIGHT, LAYERS, Picture, Pixels, Tones, WIDTH};
use crate::grid::Place;
use crate::stored::stored;

/// These bound the work of a frame. Past either, a layer's oldest stroke ends at once.
const MOST_STROKES: usize = 512;
const MOST_WAITING_COST: u32 = 1500;
const MOST_LOOKS: usize = 8;
/// About 3 ms. A tick's further strokes are dropped, so that no picture can hold up the sound.
const MOST_COST_IN_A_TICK: u32 = 12_000;

/// The largest steps that glide, in pixels.
const STEP: f64 = 2.0 * BLOCK_PIXELS as f64;
const GROWTH: f64 = BLOCK_PIXELS as f64;
const CAMERA_STEP: f64 = 40.0;

#[derive(Clone)]
pub struct Screen {
    layers: [Box<Pixels>; LAYERS],
    pub palette: u8,
    pub background: u8,
    dissolved: [u8; LAYERS],
    scrolled: [(usize, usize); LAYERS],
    clock: Clock,
    movers: Movers,
    /// For each layer, in order: the first that has not ended, and all that came after it.
    strokes: [Vec<Stroke>; LAYERS],
    looks: [Vec<Look>; LAYERS],
    /// What this tick may still spend, if it has a limit.
    budget: Option<u32>,
}

stored!(Screen {
    "layers": layers;
    "palette": palette;
    "background": background;
    "dissolved": dissolved;
    "scrolled": scrolled where AtMost(3.0);
    "clock": clock;
    "movers": movers;
    "strokes": strokes;
    "looks": looks;
    "budget": budget;
});

impl Screen {
    pub fn new() -> Self {
        Self {
            layers: std::array::from_fn(|_| Box::new([CLEAR; WIDTH * HEIGHT])),
            palette: 0,
            background: 0,
            dissolved: [0; LAYERS],
            scrolled: [(0, 0); LAYERS],
            clock: Clock::default(),
            movers: Movers::new(),
            strokes: std::array::from_fn(|_| Vec::with_capacity(MOST_STROKES)),
            looks: std::array::from_fn(|_| Vec::with_capacity(MOST_LOOKS)),
            budget: None,
        }
    }

    pub fn clock(&self) -> &Clock {
        &self.clock
    }

    /// Whether it shows nothing but black, and has nothing on its way.
    pub fn is_blank(&self) -> bool {
        (self.palette, self.background) == (0, 0)
            && self.strokes.iter().all(Vec::is_empty)
            && self.looks.iter().all(Vec::is_empty)
            && self.layers.iter().all(|layer| **layer == [CLEAR; WIDTH * HEIGHT])
    }

    /// Whether it changes between ticks.
    pub fn is_moving(&self) -> bool {
        let has_work = self.strokes.iter().any(|list| !list.is_empty())
            || self.looks.iter().any(|list| !list.is_empty());
        self.clock.is_smooth && has_work
    }

    pub fn begin_tick(&mut self, clock: Clock, art: &Art) {
        self.clock = clock;
        self.budget = Some(MOST_COST_IN_A_TICK);
        self.movers.forget_idle(&clock);
        for layer in 0..LAYERS {
            self.looks[layer].clear();
            let has_ended = |stroke: &&Stroke| !clock.is_smooth || stroke.glide.span.end <= clock.start();
            let ended = self.strokes[layer].iter().take_while(has_ended).count();
            self.settle(layer, ended, art);
        }
    }

    /// Makes a layer's first strokes part of its pixels.
    fn settle(&mut self, layer: usize, count: usize, art: &Art) {
        for stroke in self.strokes[layer].drain(..count) {
            let surface = Surface {
                pixels: &mut self.layers[layer],
                dissolved: &mut self.dissolved[layer],
                scrolled: &mut self.scrolled[layer],
            };
            stroke.paint(surface, f64::INFINITY, art, self.palette);
        }
    }

    /// Says whether the tick could afford it.
    fn spend(&mut self, cost: u32) -> bool {
        self.budget = self.budget.map(|budget| budget.saturating_sub(cost));
        self.budget != Some(0)
    }

    fn add(&mut self, layer: usize, stroke: Stroke, art: &Art) {
        if !self.spend(stroke.cost()) {
            return;
        }
        if matches!(stroke.change, Change::Map { .. }) {
            self.strokes[layer].clear();
        }
        let waiting = &mut self.strokes[layer];
        waiting.push(stroke);
        if waiting.len() == 1 && stroke.glide.span.end <= self.clock.start() {
            self.settle(layer, 1, art);
        } else if waiting.len() >= MOST_STROKES || (stroke.cost() > 8 && is_costly(waiting)) {
            let half = waiting.len() / 2;
            self.settle(layer, half, art);
        }
    }

    /// For the performer, so no tick's budget applies.
    pub fn clear_all(&mut self) {
        self.strokes.iter_mut().for_each(Vec::clear);
        self.looks.iter_mut().for_each(Vec::clear);
        self.layers.iter_mut().for_each(|layer| layer.fill(CLEAR));
    }

    pub fn clear(&mut self, layer: usize) {
        if self.spend(4) {
            self.strokes[layer].clear();
            self.layers[layer].fill(CLEAR);
        }
    }

    /// How the shape that the operator at `place` now puts at `pose` gets there.
    pub fn glide(&mut self, place: Place, shape: &Shape, pose: Pose) -> Glide {
        let second = if matches!(shape, Shape::Line) { STEP } else { GROWTH };
        self.movers.glide(place, &self.clock, pose, [STEP, second])
    }

    pub fn draw(&mut self, layer: usize, shape: Shape, colour: u8, glide: Glide, art: &Art) {
        self.add(layer, Stroke { change: Change::Draw { shape, colour }, glide, bangs: 0 }, art);
    }

    pub fn show_map(&mut self, place: Place, layer: usize, map: Change, (x, y): (i64, i64), art: &Art) {
        let glide = self.movers.glide(place, &self.clock, [x as f64, y as f64, 0.0, 0.0], [CAMERA_STEP; 2]);
        self.add(layer, Stroke { change: map, glide, bangs: 0 }, art);
    }

    /// Changes a whole layer, over the time until the operator at `place` is next expected.
    pub fn change(&mut self, place: Place, layer: usize, change: Change, art: &Art) {
        let (span, bangs) = self.movers.bang(place, &self.clock);
        self.add(layer, Stroke { change, glide: Glide { span, ..Glide::default() }, bangs }, art);
    }

    /// Scrolls a layer left by `step`, and brings in a strip of boxes from beyond its right edge. Each has its
    /// top, its height and its colour.
    pub fn feed(&mut self, place: Place, layer: usize, step: u8, boxes: &[(i32, i32, u8)], art: &Art) {
        let (span, bangs) = self.movers.bang(place, &self.clock);
        let change = Change::Scroll { right: -(step as i8), down: 0, wraps: false };
        self.add(layer, Stroke { change, glide: Glide { span, ..Glide::default() }, bangs }, art);
        for &(top, height, colour) in boxes {
            let at = |x: usize| [x as f64, top.into(), step.into(), height.into()];
            let glide = Glide { from: at(WIDTH), to: at(WIDTH - usize::from(step)), span };
            self.draw(layer, Shape::Box, colour, glide, art);
        }
    }

    /// For this tick only.
    pub fn look(&mut self, layer: usize, look: Look) {
        let looks = &mut self.looks[layer];
        looks.extend((looks.len() < MOST_LOOKS).then_some(look));
    }

    /// The frame for a time that the clock gave.
    pub fn picture(&self, time: f64, art: &Art, tones: &Tones) -> Picture {
        let palette = art.palette(self.palette);
        let mut seen = [self.background % 16; WIDTH * HEIGHT];
        for layer in 0..LAYERS {
            let mut pixels = *self.layers[layer];
            let mut dissolved = self.dissolved[layer];
            let mut scrolled = self.scrolled[layer];
            for stroke in &self.strokes[layer] {
                let surface =
                    Surface { pixels: &mut pixels, dissolved: &mut dissolved, scrolled: &mut scrolled };
                stroke.paint(surface, time, art, self.palette);
            }
            for look in &self.looks[layer] {
                look.apply(&mut pixels, &Setting { clock: &self.clock, time, palette, tones });
            }
            for (under, top) in seen.iter_mut().zip(&pixels) {
                *under = if *top == CLEAR { *under } else { top % 16 };
            }
        }
        Picture { pixels: seen, palette: palette.colours }
    }
}

fn is_costly(strokes: &[Stroke]) -> bool {
    strokes.iter().map(Stroke::cost).sum::<u32>() > MOST_WAITING_COST
}
