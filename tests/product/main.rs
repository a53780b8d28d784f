//! Chipgrid as its users meet it: the binary and the public library, against the specification.

mod arrangement;
mod failures;
mod fidelity;
mod inputs;
mod language;
mod library;
mod live;
mod loops;
mod maps;
mod orca;
mod pasted;
mod pictures;
mod progress;
mod properties;
mod recordings;
mod reference;
mod samples;
mod scores;
mod song_file;
mod songs;
mod stored;
mod support;
mod tunes;
mod video;
mod voices;
mod wav;
