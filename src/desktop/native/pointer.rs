//! A window's pointer events, from the presses, motions and releases that the system reports.

use crate::editor::Mouse;

#[derive(Default)]
pub struct Pointer {
    /// While a button is down: whether it is the right one, and where the pointer last was.
    held: Option<(bool, (usize, usize))>,
    events: Vec<Mouse>,
}

/// A drag goes on outside the window.
fn clamped(x: i32, y: i32) -> (usize, usize) {
    (x.max(0) as usize, y.max(0) as usize)
}

impl Pointer {
    pub fn press(&mut self, x: i32, y: i32, right: bool) {
        let point = clamped(x, y);
        self.held = Some((right, point));
        self.events.push(Mouse::Press { point, right });
    }

    pub fn move_to(&mut self, x: i32, y: i32) {
        let point = clamped(x, y);
        if let Some((right, last)) = self.held.as_mut().filter(|(_, last)| *last != point) {
            *last = point;
            self.events.push(Mouse::Drag { point, right: *right });
        }
    }

    pub fn release(&mut self) {
        self.events.extend(self.held.take().map(|_| Mouse::Release));
    }

    /// Steps to the right and down.
    #[cfg(not(any(windows, target_os = "macos")))]
    pub fn turn_wheel(&mut self, right: i32, down: i32) {
        self.events.push(Mouse::Wheel(right, down));
    }

    pub fn take_events(&mut self) -> Vec<Mouse> {
        std::mem::take(&mut self.events)
    }
}
