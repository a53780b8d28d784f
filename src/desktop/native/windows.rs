//! Windows, by seeing each of a window's messages before minifb does.

use super::Display;
use crate::desktop::keyboard::RawEvent;
use crate::editor::Mouse;
use crate::error::{Error, Result, bail};
use crossbeam_channel::{Receiver, Sender};
use std::ptr::{null, null_mut};
use windows_sys::Win32::Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM};
use windows_sys::Win32::Graphics::Gdi::{EnumDisplayMonitors, HDC, HMONITOR};
use windows_sys::Win32::Media::timeBeginPeriod;
use windows_sys::Win32::UI::Input::KeyboardAndMouse::{VK_F4, VK_MENU};
use windows_sys::Win32::UI::Shell::{DefSubclassProc, RemoveWindowSubclass, SetWindowSubclass};
use windows_sys::Win32::UI::WindowsAndMessaging::*;

pub fn prepare_for_windows() {}

pub fn prepare_for_music() {
    // Waits would otherwise last a multiple of 15.6 ms.
    // SAFETY: it takes a number, and Windows undoes it when the program ends.
    unsafe { timeBeginPeriod(1) };
}

/// Windows reports every release, so the keys that are held tell a repeat.
pub fn is_surely_a_new_press() -> bool {
    false
}

fn display(area: RECT) -> Display {
    Display { x: area.left, y: area.top, width: area.right - area.left, height: area.bottom - area.top }
}

pub fn displays() -> Result<Vec<Display>> {
    unsafe extern "system" fn add(_: HMONITOR, _: HDC, area: *mut RECT, list: LPARAM) -> i32 {
        // SAFETY: `list` is the vector below, and Windows gives a valid rectangle.
        unsafe { (*(list as *mut Vec<Display>)).push(display(*area)) };
        1
    }
    let mut list = Vec::new();
    // SAFETY: the list outlives the call.
    unsafe { EnumDisplayMonitors(null_mut(), null(), Some(add), &raw mut list as LPARAM) };
    Ok(list)
}

struct Listener {
    keys: Sender<RawEvent>,
    presses: Sender<Mouse>,
}

unsafe extern "system" fn listen(
    window: HWND,
    message: u32,
    key: WPARAM,
    more: LPARAM,
    _: usize,
    listener: usize,
) -> LRESULT {
    // SAFETY: the `NativeWindow` keeps the listener for as long as this function is installed.
    let listener = unsafe { &*(listener as *const Listener) };
    match message {
        WM_KEYDOWN | WM_SYSKEYDOWN | WM_KEYUP | WM_SYSKEYUP if key == usize::from(VK_MENU) => {
            let is_down = matches!(message, WM_KEYDOWN | WM_SYSKEYDOWN);
            listener.keys.send(RawEvent::Key(minifb::Key::LeftAlt, is_down)).ok();
        }
        // SAFETY: the message is passed on as it came. Windows then closes the window.
        WM_SYSKEYDOWN if key == usize::from(VK_F4) => {
            return unsafe { DefWindowProcW(window, message, key, more) };
        }
        WM_LBUTTONDOWN | WM_RBUTTONDOWN => {
            let point = ((more as i16).max(0) as usize, ((more >> 16) as i16).max(0) as usize);
            listener.presses.send(Mouse::Press { point, right: message == WM_RBUTTONDOWN }).ok();
        }
        _ => {}
    }
    // SAFETY: the message is passed on as it came.
    unsafe { DefSubclassProc(window, message, key, more) }
}

pub struct NativeWindow {
    window: HWND,
    presses: Receiver<Mouse>,
    _listener: Box<Listener>,
}

impl NativeWindow {
    pub fn attach(window: &minifb::Window, keys: Sender<RawEvent>) -> Result<Self> {
        let window = window.get_window_handle();
        let (sender, presses) = crossbeam_channel::unbounded();
        let listener = Box::new(Listener { keys, presses: sender });
        // SAFETY: the window is this thread's, and `drop` removes the function before the listener goes.
        if unsafe { SetWindowSubclass(window, Some(listen), 0, &raw const *listener as usize) } == 0 {
            bail!("Windows does not let Chipgrid hear its own window");
        }
        Ok(Self { window, presses, _listener: listener })
    }

    /// Every press of a button since the last call, however short.
    pub fn presses(&mut self, _window: &mut minifb::Window) -> Vec<Mouse> {
        self.presses.try_iter().collect()
    }

    pub fn has_focus(&self, window: &mut minifb::Window) -> bool {
        window.is_active()
    }

    pub fn focus(&self) {
        // SAFETY: the window is open.
        unsafe { SetForegroundWindow(self.window) };
    }

    pub fn place(&self) -> Result<Display> {
        let mut area = RECT::default();
        // SAFETY: the window is open, and the rectangle outlives the call.
        succeeded(unsafe { GetWindowRect(self.window, &raw mut area) }).map(|()| display(area))
    }

    /// Gives the window this place, with no frame if it `fills` a display.
    pub fn set_place(&self, Display { x, y, width, height }: Display, fills: bool) -> Result<()> {
        let style = WS_VISIBLE | if fills { WS_POPUP } else { WS_OVERLAPPEDWINDOW };
        // SAFETY: the window is open, and this thread's.
        succeeded(unsafe {
            SetWindowLongW(self.window, GWL_STYLE, style as i32);
            SetWindowPos(self.window, HWND_TOP, x, y, width, height, SWP_FRAMECHANGED | SWP_NOACTIVATE)
        })
    }
}

fn succeeded(outcome: i32) -> Result<()> {
    if outcome == 0 { Err(Error::new(std::io::Error::last_os_error())) } else { Ok(()) }
}

impl Drop for NativeWindow {
    fn drop(&mut self) {
        // SAFETY: it undoes `attach`, and does nothing if the window has gone.
        unsafe { RemoveWindowSubclass(self.window, Some(listen), 0) };
    }
}
