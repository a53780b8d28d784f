//! macOS, through AppKit. All of it runs on the main thread.

use super::Display;
use crate::desktop::keyboard::RawEvent;
use crate::editor::Mouse;
use crate::error::{Error, Result};
use crossbeam_channel::Sender;
use objc2::MainThreadMarker;
use objc2::rc::Retained;
use objc2_app_kit::{NSApplication, NSEventType, NSScreen, NSWindow, NSWindowStyleMask};
use objc2_foundation::{NSPoint, NSRect, NSSize, ns_string};

/// Above the menu bar and the Dock.
const FULL_LEVEL: isize = 25;
const LEFT_DOWN: u32 = 1;
const RIGHT_DOWN: u32 = 3;

#[link(name = "CoreGraphics", kind = "framework")]
unsafe extern "C" {
    safe fn CGEventSourceCounterForEventType(source: i32, event_type: u32) -> u32;
}

fn main_thread() -> Result<MainThreadMarker> {
    MainThreadMarker::new().ok_or_else(|| Error::new("macOS shows windows only from the main thread"))
}

pub fn prepare_for_windows() {}

pub fn prepare_for_music() {
    // CoreMIDI tells of new ports only through the run loop of the thread that made the first client.
    midir::MidiInput::new("Chipgrid").ok();
}

/// macOS reports no release while Command is held, so the event itself is asked.
pub fn is_surely_a_new_press() -> bool {
    let event = main_thread().ok().and_then(|main| NSApplication::sharedApplication(main).currentEvent());
    event.is_some_and(|event| event.r#type() == NSEventType::KeyDown && !event.isARepeat())
}

fn display(NSRect { origin, size }: NSRect) -> Display {
    Display { x: origin.x as i32, y: origin.y as i32, width: size.width as i32, height: size.height as i32 }
}

pub fn displays() -> Result<Vec<Display>> {
    Ok(NSScreen::screens(main_thread()?).iter().map(|screen| display(screen.frame())).collect())
}

fn press_counts() -> [u32; 2] {
    [LEFT_DOWN, RIGHT_DOWN].map(|event_type| CGEventSourceCounterForEventType(0, event_type))
}

pub struct NativeWindow {
    window: Retained<NSWindow>,
    framed_style: NSWindowStyleMask,
    press_counts: [u32; 2],
}

impl NativeWindow {
    pub fn attach(window: &minifb::Window, _keys: Sender<RawEvent>) -> Result<Self> {
        // minifb's menu would take Cmd+H and Cmd+Q from the editor.
        let menus =
            NSApplication::sharedApplication(main_thread()?).mainMenu().map(|bar| bar.itemArray().to_vec());
        for menu in menus.into_iter().flatten().filter_map(|title| title.submenu()) {
            menu.itemArray().iter().for_each(|item| item.setKeyEquivalent(ns_string!("")));
        }
        // SAFETY: on macOS the handle is minifb's NSWindow, which is open.
        let window = unsafe { Retained::retain(window.get_window_handle().cast::<NSWindow>()) };
        let window = window.ok_or_else(|| Error::new("the window has gone"))?;
        Ok(Self { framed_style: window.styleMask(), window, press_counts: press_counts() })
    }

    /// Every button that has been pressed since the last call, however shortly.
    pub fn presses(&mut self, window: &mut minifb::Window) -> Vec<Mouse> {
        let before = std::mem::replace(&mut self.press_counts, press_counts());
        let pointer = window.get_mouse_pos(minifb::MouseMode::Discard).filter(|_| self.window.isKeyWindow());
        let Some((x, y)) = pointer else { return Vec::new() };
        let pressed = (0..2).filter(|button| before[*button] != self.press_counts[*button]);
        pressed.map(|button| Mouse::Press { point: (x as usize, y as usize), right: button == 1 }).collect()
    }

    /// minifb's own answer is upside down here.
    pub fn has_focus(&self, _window: &mut minifb::Window) -> bool {
        self.window.isKeyWindow()
    }

    pub fn focus(&self) {
        self.window.makeKeyWindow();
    }

    pub fn place(&self) -> Result<Display> {
        Ok(display(self.window.frame()))
    }

    /// Gives the window this place, with no frame if it `fills` a display.
    pub fn set_place(&self, Display { x, y, width, height }: Display, fills: bool) -> Result<()> {
        self.window.setStyleMask(if fills { NSWindowStyleMask::Borderless } else { self.framed_style });
        self.window.setLevel(if fills { FULL_LEVEL } else { 0 });
        let frame = NSRect::new(NSPoint::new(x.into(), y.into()), NSSize::new(width.into(), height.into()));
        self.window.setFrame_display(frame, true);
        Ok(())
    }
}
