//! The panel in which a sprite is drawn.

use crate::editor::cursor::stepped;
use crate::editor::edits::settings;
use crate::editor::keys::{Code, Key, Mouse};
use crate::editor::model::Model;
use crate::editor::workspace::{Panel, Response};
use crate::error::Result;
use crate::eval::Kind;
use crate::grid::Place;
use crate::grid::cell::{self, VALUES};
use crate::picture::{CLEAR, INK, SPRITE_SIDE, Sprite, palette::PALETTES};
use crate::view::{Area, Canvas};

const HELP: &str = "arrows move · Enter or # inks, in O's colour · 0 to f paint a fixed colour · a dot clears · the mouse paints, \
                    and its right button clears · PageUp, PageDown other sprites · Escape closes";
const LINES: usize = 17;
const GALLERY_COLUMNS: usize = 9;

pub struct SpritePanel {
    slot: usize,
    at: Place,
    /// What the mouse paints: the last thing typed.
    paint: u8,
}

impl SpritePanel {
    pub fn new(model: &Model) -> Self {
        Self { slot: model.input_near_cursor(Kind::Sprite).unwrap_or(0), at: Place::default(), paint: INK }
    }

    fn set_pixel(&self, model: &mut Model, pixel: u8) -> Result<()> {
        let mut sprite = Sprite::clone(&model.document().song.art.sprites[self.slot]);
        let index = self.at.y * SPRITE_SIDE + self.at.x;
        if sprite.pixels[index] == pixel {
            return Ok(());
        }
        sprite.pixels[index] = pixel;
        model.edit(|_| Ok(settings::set_sprite(self.slot as u8, sprite)))
    }

    /// The title's line, the large sprite, and the place of each small one.
    fn areas(&self, model: &Model) -> (Area, Area, Vec<Area>) {
        let layout = model.layout();
        let mut area = layout.panel(LINES).inset(layout.font.width);
        let title = area.cut_top(layout.font.height * 3 / 2);
        let side = area.height / SPRITE_SIDE * SPRITE_SIDE;
        let large = area.cut_left(side + layout.font.height).cut_left(side).cut_top(side);
        let each = (area.width / GALLERY_COLUMNS).min(area.height / 4);
        (title, large, (0..VALUES).map(|slot| square(area, slot, GALLERY_COLUMNS, each)).collect())
    }
}

/// Square number `index` of a table of squares.
fn square(corner: Area, index: usize, columns: usize, side: usize) -> Area {
    Area::new(corner.x + index % columns * side, corner.y + index / columns * side, side, side)
}

impl Panel for SpritePanel {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response> {
        let under = model.document().song.art.sprites[self.slot].pixels[self.at.y * SPRITE_SIDE + self.at.x];
        let colour = key.typed().and_then(|typed| {
            if typed == '#' { Some(INK) } else { cell::value(typed).filter(|value| *value < 16) }
        });
        match (key.code, key.code.arrow(), colour) {
            _ if key.ctrl || key.alt => return Ok(Response::Ignored),
            (_, Some((dx, dy)), _) => {
                self.at = Place::new(stepped(self.at.x, dx, SPRITE_SIDE), stepped(self.at.y, dy, SPRITE_SIDE))
            }
            (_, _, Some(colour)) => {
                self.paint = colour;
                self.set_pixel(model, colour)?;
            }
            (Code::Enter, ..) => self.set_pixel(model, if under == CLEAR { INK } else { CLEAR })?,
            (Code::Char('.') | Code::Delete | Code::Backspace, ..) => self.set_pixel(model, CLEAR)?,
            (Code::PageUp, ..) => self.slot = stepped(self.slot, -1, VALUES),
            (Code::PageDown, ..) => self.slot = stepped(self.slot, 1, VALUES),
            _ => return Ok(Response::Ignored),
        }
        Ok(Response::Used)
    }

    fn mouse(&mut self, model: &mut Model, event: Mouse) -> Result<bool> {
        let (Mouse::Press { point, right } | Mouse::Drag { point, right }) = event else { return Ok(false) };
        let (_, large, gallery) = self.areas(model);
        self.slot = gallery.iter().position(|area| area.locate(point).is_some()).unwrap_or(self.slot);
        if let Some((x, y)) = large.locate(point) {
            self.at = Place::new(x * SPRITE_SIDE / large.width, y * SPRITE_SIDE / large.height);
            self.set_pixel(model, if right { CLEAR } else { self.paint })?;
        }
        Ok(true)
    }

    fn draw(&self, model: &Model, canvas: &mut Canvas) {
        let layout = model.layout();
        let theme = model.theme();
        let sprites = &model.document().song.art.sprites;
        let (mut title, large, gallery) = self.areas(model);
        canvas.fill(layout.panel(LINES), theme.panel);
        let name = format!("Sprite {} · {}", cell::digit(self.slot as i32), sprites[self.slot].name);
        canvas.write(layout.font, &mut title, &name, theme.picture);
        let draw = |canvas: &mut Canvas, sprite: &Sprite, area: Area, gap: usize| {
            for (index, pixel) in sprite.pixels.into_iter().enumerate() {
                let colour = match pixel {
                    CLEAR => theme.background,
                    INK => theme.text,
                    number => PALETTES[0].colours[usize::from(number)],
                };
                canvas.fill(square(area, index, SPRITE_SIDE, area.width / SPRITE_SIDE).inset(gap), colour);
            }
        };
        draw(canvas, &sprites[self.slot], large, 1);
        canvas.outline(
            square(large, self.at.y * SPRITE_SIDE + self.at.x, SPRITE_SIDE, large.width / SPRITE_SIDE),
            2,
            theme.cursor,
        );
        for (sprite, area) in sprites.iter().zip(&gallery) {
            draw(canvas, sprite, area.inset(area.width % SPRITE_SIDE / 2 + 4), 0);
        }
        canvas.outline(gallery[self.slot], 1, theme.cursor);
    }

    fn help(&self) -> Option<&'static str> {
        Some(HELP)
    }
}
