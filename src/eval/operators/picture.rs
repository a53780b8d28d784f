//! Operators that draw.

use super::effects::run_effect;
use crate::eval::Kind::{
    Colour, Column, Edge, Flip, Heading, Layer, LayerAction, Map, Number, Palette, Plane, Row, Sprite,
};
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::eval::scan::port::Operand;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::grid::{LIMIT, Place};
use crate::picture::{Art, BLOCK_PIXELS, CLEAR, Change, Glide, Screen, Shape, WIDTH};

/// A compass letter's step to the right and down.
pub fn heading(cell: char) -> Option<(i32, i32)> {
    match cell.to_ascii_lowercase() {
        'n' => Some((0, -1)),
        'e' => Some((1, 0)),
        's' => Some((0, 1)),
        'w' => Some((-1, 0)),
        _ => None,
    }
}

/// Whether anyone will look at what the operator does: on the screen, or in a dry run.
#[inline(always)]
pub(super) fn is_seen(op: &OpContext) -> bool {
    op.is_dry_run() || (op.acts() && op.tick.screen.is_some())
}

/// Paints, if the operator is banged and anyone will look.
#[inline(always)]
pub(super) fn on_screen(op: &mut OpContext, paint: impl FnOnce(&mut Screen, Place, &Art)) {
    if op.fires()
        && let Some(screen) = &mut op.tick.screen
    {
        paint(screen, op.place, op.tick.art);
    }
}

/// The pose is in pixels.
#[inline(always)]
fn draw(op: &mut OpContext, shape: Shape, colour: Operand, layer: Operand, pose: [i32; 4]) {
    let colour = if colour.cell == OFF { CLEAR } else { colour.value as u8 };
    on_screen(op, |screen, place, art| {
        let glide = screen.glide(place, &shape, pose.map(f64::from));
        screen.draw(layer.value as usize, shape, colour, glide, art);
    });
}

fn corner(x: Operand, y: Operand) -> [i32; 4] {
    [BLOCK_PIXELS * x.value, BLOCK_PIXELS * y.value, 0, 0]
}

fn centre(x: Operand, y: Operand) -> (i32, i32) {
    (BLOCK_PIXELS * x.value + BLOCK_PIXELS / 2, BLOCK_PIXELS * y.value + BLOCK_PIXELS / 2)
}

operator!(VIDEO, 'V', "video", Sets, "Sets the palette and the background colour. An empty input changes nothing.", "V16",
|op, palette = Palette.at(1), background = Colour.at(2) => {
    if op.acts() && let Some(screen) = &mut op.tick.screen {
        screen.palette = cell::value(palette.cell).unwrap_or(screen.palette);
        screen.background = background.given().unwrap_or(screen.background);
    }
});

operator!(BOX, '[', "box", Awaits, "Fills a box, measured in blocks of 5 pixels. Colour - erases.", "D1Cw....\n*[.a814.",
|op if is_seen, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), width = Number.at(4).empty(1),
    height = Number.at(5).empty(1), layer = Layer.at(6).empty(1) => {
    draw(op, Shape::Box, colour, layer, [x, y, width, height].map(|blocks| BLOCK_PIXELS * blocks.value));
});

operator!(LINE, '/', "line", Awaits, "Draws a line between the centres of two blocks.", "D1Cw....\n*/.07gn.",
|op if is_seen, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), x2 = Column.at(4), y2 = Row.at(5),
    layer = Layer.at(6).empty(1) => {
    let (x, y) = centre(x, y);
    let (x2, y2) = centre(x2, y2);
    draw(op, Shape::Line, colour, layer, [x, y, x2, y2]);
});

operator!(RING, '(', "ring", Awaits, "Draws a ring around the centre of a block, measured in blocks. It can have a thickness; z makes a disc.",
"D1...Cc\n*(gc4..",
|op if is_seen, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), radius = Number.at(4),
    layer = Layer.at(5).empty(1), thickness = Number.at(6).optional() => {
    let (x, y) = centre(x, y);
    let ring = Shape::Ring { thickness: (BLOCK_PIXELS * thickness.value) as u8 };
    draw(op, ring, colour, layer, [x, y, BLOCK_PIXELS * radius.value, 0]);
});

operator!(SPRITE, 'O', "sprite", Awaits,
"Draws an 8 × 8 sprite at twice its size. Flip 1 mirrors left to right, 2 top to bottom, 3 both. It can \
 have another size, and go through so many frames, which are the sprites that follow, one every rate ticks.", "D1.....\n*Oea21.",
|op if is_seen, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), sprite = Sprite.at(4), flip = Flip.at(5),
    layer = Layer.at(6).empty(1), size = Number.at(7).zero(2).optional(), frames = Number.at(8).zero(1).optional(),
    rate = Number.at(9).zero(2).optional() => {
    let frame = if frames.value > 1 { op.t().div_euclid(rate.value.into()).rem_euclid(frames.value.into()) } else { 0 };
    let shape = Shape::Sprite { slot: sprite.value as u8 + frame as u8, flip: flip.value as u8, size: size.value as u8 };
    draw(op, shape, colour, layer, corner(x, y));
});

operator!(TEXT, '"', "text", Awaits, "Writes the text up to the next \", 8 pixels a letter. A dot is a space.",
"D1..............\n*\"5a42Hé.là.♪\"..",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), layer = Layer.at(4).empty(1); text = Prose => {
    op.hold_until('"', LIMIT);
    if !is_seen(op) {
        return;
    }
    let mut letters = [EMPTY; WIDTH / 8];
    let text = op.run_of(5, '"', letters.len());
    letters[..text.len()].copy_from_slice(text);
    draw(op, Shape::Text(letters.map(|letter| if letter == EMPTY { ' ' } else { letter })), colour, layer, corner(x, y));
});

operator!(PIXELS, '$', "pixels", Awaits,
"Draws the block of cells under its inputs: each value is 2 × 2 pixels of that colour.",
"D1.....\n*$ea53.\n..2.4.2\n..24842\n...2.2.",
|op, x = Column.at(1), y = Row.at(2), width = Number.at(3), height = Number.at(4), layer = Layer.at(5).empty(1);
    pixels = Colour => {
    op.hold_block(1, 1, width.value, height.value);
    if !op.fires() {
        return;
    }
    let place = op.place;
    let Some(glide) = op.tick.screen.as_mut().map(|screen| screen.glide(place, &Shape::Box, corner(x, y).map(f64::from))) else {
        return;
    };
    for (across, down) in (0..height.value).flat_map(|down| (0..width.value).map(move |across| (across, down))) {
        if let Some((colour, screen)) = cell::value(op.peek(1 + across, 1 + down)).zip(op.tick.screen.as_mut()) {
            let dot = |[x, y, ..]: [f64; 4]| [x + f64::from(2 * across), y + f64::from(2 * down), 2.0, 2.0];
            let glide = Glide { from: dot(glide.from), to: dot(glide.to), ..glide };
            screen.draw(layer.value as usize, Shape::Box, colour % 16, glide, op.tick.art);
        }
    }
});

operator!(LAYER, '|', "layer", Awaits,
"Changes a whole layer. Empty or c clears it; n e s w scroll it by amount pixels, wrapping at the edges; \
 f dissolves amount sixteenths. Edge - scrolls with no wrapping, and other letters are effects.",
"D1.....\n*|1n3..\nD4Rw...\n*O.k73.",
|op, layer = Layer.at(1).empty(1), action = LayerAction.at(2), amount = Number.at(3).empty(5),
    edge = Edge.at(4).optional() => {
    if  run_effect(op, action.cell) {
        return;
    }
    let layer = layer.value as usize;
    on_screen(op, |screen, place, art| match (action.cell.to_ascii_lowercase(), heading(action.cell)) {
        (_, Some((right, down))) => {
            let [right, down] = [right, down].map(|way| (way * amount.value) as i8);
            screen.change(place, layer, Change::Scroll { right, down, wraps: edge.cell != OFF }, art);
        }
        ('f', _) => screen.change(place, layer, Change::Dissolve(amount.value as u8), art),
        (EMPTY | 'c', _) => screen.clear(layer),
        _ => {}
    });
});

operator!(MAP, '{', "map", Awaits,
"Fills a layer with a view of a tile map: one plane of it, or all when plane is empty. The camera starts at \
 x2 x1 x0 and y1 y0, in pixels as base-36 numbers, and travels speed pixels every rate ticks toward n, e, s or w.",
"D1......\n*{0.03..",
|op, map = Map.at(1), plane = Plane.at(2), layer = Layer.at(3).empty(1), speed = Number.at(4),
    rate = Number.at(5).zero(1), toward = Heading.at(6), x2 = Number.at(7), x1 = Number.at(8), x0 = Number.at(9),
    y1 = Number.at(10), y0 = Number.at(11) => {
    if !op.fires() {
        return;
    }
    let travelled = (op.t() * i64::from(speed.value)).div_euclid(rate.value.into());
    let (right, down) = heading(toward.cell).unwrap_or((1, 0));
    let camera = (
        i64::from((x2.value * 36 + x1.value) * 36 + x0.value) + travelled * i64::from(right),
        i64::from(y1.value * 36 + y0.value) + travelled * i64::from(down),
    );
    op.machine.cameras[map.value as usize] = camera;
    let slot = map.value as u8;
    if let Some(screen) = op.tick.screen.as_mut().filter(|_| op.tick.art.map(slot).is_some()) {
        screen.show_map(op.place, layer.value as usize, Change::Map { slot, plane: plane.given() }, camera, op.tick.art);
    }
});

operator!(PROBE, '}', "probe", Computes,
"Writes the map's collision under a block of the screen, as { last showed it: 0 free, 1 platform, f solid, \
 h ladder. From 1 to f the value is the sum of the faces that block: top 1, bottom 2, left 4, right 8.",
"D1......\n*{0.03..\n}04n....",
|op, map = Map.at(1), x = Column.at(2), y = Row.at(3) => {
let camera = op.machine.cameras[map.value as usize];
let (x, y) = centre(x, y);
    let scenery = op.tick.art.map(map.value as u8);
    op.result(scenery.map_or(0, |map| map.collision(camera.0 + i64::from(x), camera.1 + i64::from(y)).0.into()));
});
