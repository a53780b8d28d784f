//! Operators that draw.

use crate::eval::Kind::{
    Colour, Column, Flip, Heading, Layer, LayerAction, Map, Number, Palette, Plane, Row, Sprite,
};
use crate::eval::scan::op_context::OpContext;
use crate::eval::scan::operator::operator;
use crate::eval::scan::port::Operand;
use crate::grid::LIMIT;
use crate::grid::cell::{self, EMPTY, OFF};
use crate::picture::{BLOCK_PIXELS, Brush, CLEAR, WIDTH};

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

#[inline(always)]
fn brush<'op>(op: &'op mut OpContext, colour: Operand, layer: Operand) -> Option<Brush<'op>> {
    let colour = if colour.cell == OFF { CLEAR } else { colour.value as u8 };
    op.fires().then_some(())?;
    Some(op.tick.screen.as_mut()?.brush(layer.value as usize, colour))
}

fn centre(x: Operand, y: Operand) -> (i32, i32) {
    (BLOCK_PIXELS * x.value + BLOCK_PIXELS / 2, BLOCK_PIXELS * y.value + BLOCK_PIXELS / 2)
}

operator!(VIDEO, 'V', "video", Sets, "Sets the palette and the background colour. An empty input changes nothing.", "V16",
|op, palette = Palette.at(1), background = Colour.at(2) => {
    if op.acts() && let Some(screen) = &mut op.tick.screen {
        screen.palette = palette.given().unwrap_or(screen.palette);
        screen.background = background.given().unwrap_or(screen.background);
    }
});

operator!(BOX, '[', "box", Awaits, "Fills a box, measured in blocks of 5 pixels. Colour - erases.", "D1Cw....\n*[.a814.",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), width = Number.at(4).empty(1),
    height = Number.at(5).empty(1), layer = Layer.at(6).empty(1) => {
    if let Some(mut brush) = brush(op, colour, layer) {
        brush.fill(BLOCK_PIXELS * x.value, BLOCK_PIXELS * y.value, BLOCK_PIXELS * width.value, BLOCK_PIXELS * height.value);
    }
});

operator!(LINE, '/', "line", Awaits, "Draws a line between the centres of two blocks.", "D1Cw....\n*/.07gn.",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), x2 = Column.at(4), y2 = Row.at(5),
    layer = Layer.at(6).empty(1) => {
    if let Some(mut brush) = brush(op, colour, layer) {
        brush.line(centre(x, y), centre(x2, y2));
    }
});

operator!(RING, '(', "ring", Awaits, "Draws a ring around the centre of a block. The radius is in blocks.",
"D1...Cc\n*(gc4..",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), radius = Number.at(4),
    layer = Layer.at(5).empty(1) => {
    if let Some(mut brush) = brush(op, colour, layer) {
        brush.ring(centre(x, y), BLOCK_PIXELS * radius.value);
    }
});

operator!(SPRITE, 'O', "sprite", Awaits,
"Draws an 8 × 8 sprite at twice its size. Flip 1 mirrors left to right, 2 top to bottom, 3 both.", "D1.....\n*Oea21.",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), sprite = Sprite.at(4), flip = Flip.at(5),
    layer = Layer.at(6).empty(1) => {
    let art = op.tick.art;
    if let Some(mut brush) = brush(op, colour, layer) {
        brush.sprite(BLOCK_PIXELS * x.value, BLOCK_PIXELS * y.value, &art.sprites[sprite.value as usize], flip.value);
    }
});

operator!(TEXT, '"', "text", Awaits, "Writes the text up to the next \", 8 pixels a letter. A dot is a space.",
"D1..............\n*\"5a42Hé.là.♪\"..",
|op, x = Column.at(1), y = Row.at(2), colour = Colour.at(3).empty(1), layer = Layer.at(4).empty(1); text = Prose => {
    op.hold_until('"', LIMIT);
    let mut letters = [EMPTY; WIDTH / 8];
    let text = op.run_of(5, '"', letters.len());
    letters[..text.len()].copy_from_slice(text);
    if let Some(mut brush) = brush(op, colour, layer) {
        brush.text(BLOCK_PIXELS * x.value, BLOCK_PIXELS * y.value, letters.into_iter().map(|c| if c == EMPTY { ' ' } else { c }));
    }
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
    for (across, down) in (0..height.value).flat_map(|down| (0..width.value).map(move |across| (across, down))) {
        if let Some((colour, screen)) = cell::value(op.peek(1 + across, 1 + down)).zip(op.tick.screen.as_mut()) {
            let mut brush = screen.brush(layer.value as usize, colour % 16);
            brush.fill(BLOCK_PIXELS * x.value + 2 * across, BLOCK_PIXELS * y.value + 2 * down, 2, 2);
        }
    }
});

operator!(LAYER, '|', "layer", Awaits,
"Changes a whole layer. Empty or c clears it; n e s w scroll it by amount pixels, wrapping at the edges; \
 f dissolves amount sixteenths.",
"D1.....\n*|1n3..\nD4Rw...\n*O.k73.",
|op, layer = Layer.at(1).empty(1), action = LayerAction.at(2), amount = Number.at(3).empty(5) => {
    if op.fires() && let Some(screen) = &mut op.tick.screen {
        let layer = layer.value as usize;
        match (action.cell.to_ascii_lowercase(), heading(action.cell)) {
            (_, Some((right, down))) => screen.scroll(layer, right * amount.value, down * amount.value),
            ('f', _) => screen.dissolve(layer, amount.value as u8),
            (EMPTY | 'c', _) => screen.layer(layer).fill(CLEAR),
            _ => {}
        }
    }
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
    if let Some((scenery, screen)) = op.tick.art.map(map.value as u8).zip(op.tick.screen.as_mut()) {
        scenery.draw(plane.given().map(usize::from), camera, screen.layer(layer.value as usize));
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
