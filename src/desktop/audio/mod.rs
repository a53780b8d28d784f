//! The way of the samples: the synth thread makes them, `output` queues them, and the device's callback takes them.

mod buffer;
mod callback;
mod choice;
mod device;
mod dropouts;
pub mod opener;
mod output;
mod slips;
mod synth_thread;

pub use buffer::Buffer;
pub use choice::{hush_alsa, names};
pub use device::{DeviceRequest, USUAL_RATE};
pub use output::AudioOutput;
pub use synth_thread::{Channels, Gauges, Order, SynthThread};
