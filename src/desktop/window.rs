//! A minifb window: its keys in order, its mouse, and its pixels.

use super::keyboard::{Platform, RawEvent, Translator};
use crate::editor::{Key, Mouse};
use crate::error::{Error, Result};
use crate::view::Canvas;
use crossbeam_channel::{Receiver, Sender};
use minifb::{MouseButton, MouseMode, ScaleMode, WindowOptions};

/// Polling the keys would lose all but one of those typed within a frame. The callback gets every one.
struct Listener(Sender<RawEvent>);

impl minifb::InputCallback for Listener {
    fn add_char(&mut self, code: u32) {
        char::from_u32(code).map(|character| self.0.send(RawEvent::Char(character)));
    }

    fn set_key_state(&mut self, key: minifb::Key, is_down: bool) {
        self.0.send(RawEvent::Key(key, is_down)).ok();
    }
}

pub struct Window {
    inner: minifb::Window,
    events: Receiver<RawEvent>,
    translator: Translator,
    was_active: bool,
    /// While a button is down: where the pointer last was.
    dragging: Option<(usize, usize)>,
    /// What the wheel has turned, short of a whole step.
    turned: (f32, f32),
    title: String,
    pub canvas: Canvas,
}

impl Window {
    pub fn open(title: &str, (width, height): (usize, usize), borderless: bool) -> Result<Self> {
        let options = WindowOptions {
            borderless,
            title: !borderless,
            resize: true,
            scale_mode: ScaleMode::UpperLeft,
            ..WindowOptions::default()
        };
        let mut inner = minifb::Window::new(title, width, height, options)
            .map_err(|cause| Error::new(format!("{cause:?}")))?;
        let (sender, events) = crossbeam_channel::unbounded();
        inner.set_input_callback(Box::new(Listener(sender)));
        // The caller paces itself, so that it can answer a key between frames.
        inner.set_target_fps(0);
        let translator = Translator::new(Platform::THIS);
        Ok(Self {
            inner,
            events,
            translator,
            was_active: false,
            dragging: None,
            turned: (0.0, 0.0),
            title: title.into(),
            canvas: Canvas::default(),
        })
    }

    pub fn is_open(&self) -> bool {
        self.inner.is_open()
    }

    pub fn size(&self) -> (usize, usize) {
        let (width, height) = self.inner.get_size();
        (width.max(1), height.max(1))
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.inner.set_title(&title);
            self.title = title;
        }
    }

    /// Takes in events, and shows the canvas if it is fresh.
    pub fn update(&mut self, is_fresh: bool) -> Result<()> {
        if is_fresh {
            return self
                .inner
                .update_with_buffer(&self.canvas.pixels, self.canvas.width, self.canvas.height)
                .map_err(Error::new);
        }
        self.inner.update();
        Ok(())
    }

    pub fn keys(&mut self) -> Vec<Key> {
        let keys = self.events.try_iter().filter_map(|event| self.translator.translate(event)).collect();
        let is_active = self.inner.is_active();
        if std::mem::replace(&mut self.was_active, is_active) && !is_active {
            self.translator.release_all();
        }
        keys
    }

    /// Call it once after each update.
    pub fn mouse(&mut self) -> Option<Mouse> {
        let (right, down) = self.inner.get_scroll_wheel().unwrap_or_default();
        self.turned = (self.turned.0 - right.clamp(-1.0, 1.0), self.turned.1 - down.clamp(-1.0, 1.0));
        let steps = (self.turned.0 as i32, self.turned.1 as i32);
        if steps != (0, 0) {
            self.turned = (0.0, 0.0);
            return Some(Mouse::Wheel(steps.0, steps.1));
        }
        let right = self.inner.get_mouse_down(MouseButton::Right);
        let pointer = self
            .inner
            .get_mouse_pos(MouseMode::Clamp)
            .filter(|_| right || self.inner.get_mouse_down(MouseButton::Left));
        match (
            std::mem::replace(&mut self.dragging, pointer.map(|(x, y)| (x as usize, y as usize))),
            self.dragging?,
        ) {
            (None, point) => Some(Mouse::Press { point, right }),
            (Some(last), point) => (last != point).then_some(Mouse::Drag { point, right }),
        }
    }
}
