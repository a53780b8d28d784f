//! The panel in which a sprite is drawn.

use super::{Code, Editor, Focus, Key, stepped};
use crate::error::Result;
use crate::eval::Kind;
use crate::grid::Place;
use crate::grid::cell::{self, VALUES};
use crate::picture::{CLEAR, INK, SPRITE_SIDE, Sprite, palette::PALETTES};
use crate::song::rewrite;
use crate::view::{Area, Canvas};

pub const HELP: &str = "arrows move · Enter or # inks, in O's colour · 0 to f paint a fixed colour · a dot clears · the mouse paints, \
                        and its right button clears · PageUp, PageDown other sprites · Escape closes";
const LINES: usize = 17;
const GALLERY_COLUMNS: usize = 9;

#[derive(Clone, Copy)]
pub struct SpritePanel {
    slot: usize,
    at: Place,
    /// What the mouse paints: the last thing typed.
    paint: u8,
}

impl SpritePanel {
    pub fn new(editor: &Editor) -> Self {
        Self { slot: editor.input_near_cursor(Kind::Sprite).unwrap_or(0), at: Place::default(), paint: INK }
    }
}

/// Square number `index` of a table of squares.
fn square(corner: Area, index: usize, columns: usize, side: usize) -> Area {
    Area::new(corner.x + index % columns * side, corner.y + index / columns * side, side, side)
}

impl Editor {
    fn set_pixel(&mut self, panel: SpritePanel, pixel: u8) -> Result<()> {
        let mut sprite = Sprite::clone(&self.document().song.art.sprites[panel.slot]);
        if std::mem::replace(&mut sprite.pixels[panel.at.y * SPRITE_SIDE + panel.at.x], pixel) == pixel {
            return Ok(());
        }
        let slot = cell::digit(panel.slot as i32).to_string();
        self.set_values(vec![(vec!["sprites", &slot], Some(rewrite::rows_value(&sprite.to_string())))])
    }

    pub(super) fn sprite_key(&mut self, key: Key) -> Result<bool> {
        let Focus::Sprite(mut panel) = self.focus else { return Ok(false) };
        let under =
            self.document().song.art.sprites[panel.slot].pixels[panel.at.y * SPRITE_SIDE + panel.at.x];
        let colour = key.typed().and_then(|typed| {
            if typed == '#' { Some(INK) } else { cell::value(typed).filter(|value| *value < 16) }
        });
        match (key.code, key.code.arrow(), colour) {
            _ if key.ctrl || key.alt => return Ok(false),
            (_, Some((dx, dy)), _) => {
                panel.at =
                    Place::new(stepped(panel.at.x, dx, SPRITE_SIDE), stepped(panel.at.y, dy, SPRITE_SIDE))
            }
            (_, _, Some(colour)) => {
                panel.paint = colour;
                self.set_pixel(panel, colour)?;
            }
            (Code::Enter, ..) => self.set_pixel(panel, if under == CLEAR { INK } else { CLEAR })?,
            (Code::Char('.') | Code::Delete | Code::Backspace, ..) => self.set_pixel(panel, CLEAR)?,
            (Code::PageUp, ..) => panel.slot = stepped(panel.slot, -1, VALUES),
            (Code::PageDown, ..) => panel.slot = stepped(panel.slot, 1, VALUES),
            _ => return Ok(false),
        }
        self.focus = Focus::Sprite(panel);
        Ok(true)
    }

    /// The title's line, the large sprite, and the place of each small one.
    fn sprite_areas(&self) -> (Area, Area, Vec<Area>) {
        let layout = self.layout();
        let mut area = layout.panel(LINES).inset(layout.font.width);
        let title = area.cut_top(layout.font.height * 3 / 2);
        let side = area.height / SPRITE_SIDE * SPRITE_SIDE;
        let large = area.cut_left(side + layout.font.height).cut_left(side).cut_top(side);
        let each = (area.width / GALLERY_COLUMNS).min(area.height / 4);
        (title, large, (0..VALUES).map(|slot| square(area, slot, GALLERY_COLUMNS, each)).collect())
    }

    pub(super) fn paint_sprite(&mut self, point: (usize, usize), clearing: bool) -> Result<()> {
        let Focus::Sprite(mut panel) = self.focus else { return Ok(()) };
        let (_, large, gallery) = self.sprite_areas();
        panel.slot = gallery.iter().position(|area| area.locate(point).is_some()).unwrap_or(panel.slot);
        if let Some((x, y)) = large.locate(point) {
            panel.at = Place::new(x * SPRITE_SIDE / large.width, y * SPRITE_SIDE / large.height);
            self.set_pixel(panel, if clearing { CLEAR } else { panel.paint })?;
        }
        self.focus = Focus::Sprite(panel);
        Ok(())
    }

    pub(super) fn draw_sprite(&self, canvas: &mut Canvas, panel: SpritePanel) {
        let layout = self.layout();
        let theme = self.preferences.theme.colours();
        let sprites = &self.document().song.art.sprites;
        let (mut title, large, gallery) = self.sprite_areas();
        canvas.fill(layout.panel(LINES), theme.panel);
        let name = format!("Sprite {} · {}", cell::digit(panel.slot as i32), sprites[panel.slot].name);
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
        draw(canvas, &sprites[panel.slot], large, 1);
        canvas.outline(
            square(large, panel.at.y * SPRITE_SIDE + panel.at.x, SPRITE_SIDE, large.width / SPRITE_SIDE),
            2,
            theme.cursor,
        );
        sprites
            .iter()
            .zip(&gallery)
            .for_each(|(sprite, area)| draw(canvas, sprite, area.inset(area.width % SPRITE_SIDE / 2 + 4), 0));
        canvas.outline(gallery[panel.slot], 1, theme.cursor);
    }
}
