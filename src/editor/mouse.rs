//! Clicks, drags and the wheel.

use super::{Editor, Focus, stepped};
use crate::command::{Command, Timed};
use crate::engine::Input;
use crate::error::Result;
use crate::grid::{LIMIT, Place};
use crate::picture::BLOCK_PIXELS;
use crate::view::Area;

/// Points are in the window's pixels.
#[derive(Clone, Copy, Debug)]
pub enum Mouse {
    Press {
        point: (usize, usize),
        right: bool,
    },
    Drag {
        point: (usize, usize),
        right: bool,
    },
    /// Steps to the right and down.
    Wheel(i32, i32),
}

impl Editor {
    pub fn mouse(&mut self, event: Mouse) {
        let outcome = match (event, &self.focus) {
            (Mouse::Wheel(right, down), _) => self.wheel(right, down),
            (Mouse::Press { point, right }, _) => self.click(point, right),
            (Mouse::Drag { point, right }, Focus::Instrument(_) | Focus::Sprite(_)) => {
                self.paint_in_panel(point, right)
            }
            (Mouse::Drag { point, .. }, _) => {
                if self.is_selecting {
                    self.go_to(self.layout().grid_view.place_at(point), true);
                }
                Ok(())
            }
        };
        self.conclude(outcome);
    }

    fn wheel(&mut self, right: i32, down: i32) -> Result<()> {
        if matches!(self.focus, Focus::Guide(_)) {
            self.move_in_guide(down);
        } else {
            self.scroll =
                Place::new(stepped(self.scroll.x, 3 * right, LIMIT), stepped(self.scroll.y, 3 * down, LIMIT));
        }
        Ok(())
    }

    fn paint_in_panel(&mut self, point: (usize, usize), right: bool) -> Result<()> {
        self.paint_instrument(point).and_then(|()| self.paint_sprite(point, right))
    }

    fn click(&mut self, point: (usize, usize), right: bool) -> Result<()> {
        let layout = self.layout();
        self.is_selecting = false;
        self.click_screen(layout.screen, point);
        if let Some((voice, _)) = layout.scopes.iter().find(|(_, area)| area.locate(point).is_some()) {
            return self.command(Timed::now(if right {
                Command::Solo(*voice)
            } else {
                Command::Mute(*voice)
            }));
        }
        match self.focus {
            Focus::Question(_) => Ok(()),
            _ if layout.timeline.locate(point).is_some() => self.click_timeline(point),
            Focus::Instrument(_) | Focus::Sprite(_) => self.paint_in_panel(point, right),
            Focus::Guide(_) => {
                self.click_guide(point);
                Ok(())
            }
            _ => {
                if layout.grid_view.area.locate(point).is_some() {
                    self.focus = Focus::Grid;
                    self.is_selecting = true;
                    self.go_to(layout.grid_view.place_at(point), false);
                }
                Ok(())
            }
        }
    }

    /// A click on a window in which the screen fills `screen`.
    pub fn click_screen(&mut self, screen: Area, point: (usize, usize)) {
        let block = (screen.width / crate::picture::WIDTH).max(1) * BLOCK_PIXELS as usize;
        if let Some((x, y)) = screen.locate(point) {
            self.send(Input::Click { column: (x / block) as i32, row: (y / block) as i32 });
        }
    }
}
