//! What an action works on: the model, and the panel that has the keyboard in place of the grid.

use super::bindings::Bindings;
use super::keys::{Key, Mouse};
use super::model::Model;
use crate::error::Result;
use crate::view::Canvas;
use std::any::Any;

pub struct Workspace {
    pub model: Model,
    /// With none open, the grid has the keyboard.
    pub panel: Option<Box<dyn Panel>>,
}

impl Workspace {
    pub fn open(&mut self, panel: impl Panel) -> Result<()> {
        self.panel = Some(Box::new(panel));
        Ok(())
    }

    /// Opens a panel, or closes it if it is the one that is open.
    pub fn toggle<P: Panel>(&mut self, new: fn(&Model) -> P) -> Result<()> {
        self.panel = if self.is_open::<P>() { None } else { Some(Box::new(new(&self.model))) };
        Ok(())
    }

    pub fn panel_as<P: Panel>(&self) -> Option<&P> {
        let panel: &dyn Any = self.panel.as_deref()?;
        panel.downcast_ref()
    }

    pub fn is_open<P: Panel>(&self) -> bool {
        self.panel_as::<P>().is_some()
    }
}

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
    fn lets_through(&self, line: &str, bindings: &Bindings) -> bool {
        !bindings.works_on_the_grid(line)
    }
}

/// What a panel did with a key.
pub enum Response {
    /// The key goes on to its binding. That is how Escape closes a panel.
    Ignored,
    Used,
    /// The panel closes, and then this runs.
    Close(Callback),
    /// The panel closes, and then this line runs as if it were typed at the prompt.
    Run(String),
    /// Likewise, and then another panel opens.
    RunThenOpen(String, Box<dyn Panel>),
}

pub type Callback = Box<dyn FnOnce(&mut Workspace) -> Result<()>>;

impl Response {
    pub fn close_then(callback: impl FnOnce(&mut Workspace) -> Result<()> + 'static) -> Self {
        Self::Close(Box::new(callback))
    }
}
