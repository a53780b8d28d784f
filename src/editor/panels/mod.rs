//! Panels. One at a time has the keyboard, in place of the grid. Each is a file that holds its own state.

pub mod guide;
pub mod instrument;
pub mod menu;
pub mod prompt;
pub mod question;
pub mod sprite;
pub mod timeline;

use super::model::Model;
use super::{Editor, Key, Mouse, actions};
use crate::error::Result;
use crate::view::Canvas;
use std::any::Any;

pub trait Panel: Any {
    fn key(&mut self, model: &mut Model, key: Key) -> Result<Response>;

    /// Gives whether the event was used. Unless a panel says otherwise, no click reaches the grid behind it.
    fn mouse(&mut self, _model: &mut Model, event: Mouse) -> Result<bool> {
        Ok(matches!(event, Mouse::Press { .. }))
    }

    fn paste(&mut self, _model: &mut Model, _text: &str) -> Result<()> {
        Ok(())
    }

    /// It is drawn last, over the rest of the window. `model.layout()` says where there is room.
    fn draw(&self, model: &Model, canvas: &mut Canvas);

    /// How it works, shown in place of the cursor's hint.
    fn help(&self) -> Option<&'static str> {
        None
    }

    /// Whether a key that is held goes on acting.
    fn takes_repeats(&self) -> bool {
        true
    }

    /// Whether a key that the panel ignored may run the line that it is bound to.
    fn lets_through(&self, line: &str) -> bool {
        !actions::works_on_the_grid(line)
    }
}

/// What a panel did with a key.
pub enum Response {
    /// The key goes on to its binding. That is how Escape closes a panel.
    Ignored,
    Used,
    /// The panel closes, and then this runs.
    Close(Callback),
}

pub type Callback = Box<dyn FnOnce(&mut Editor) -> Result<()>>;

impl Response {
    pub fn close_then(callback: impl FnOnce(&mut Editor) -> Result<()> + 'static) -> Self {
        Self::Close(Box::new(callback))
    }
}
