//! Finding MIDI ports by part of their name, and finding them again when they come back.

use super::sender::{Outgoing, Port};
use super::synth_thread::Message;
use super::{Notice, clock, device, gear_config};
use crate::error::{Error, Result};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use midir::{Ignore, MidiIO, MidiInput, MidiInputConnection, MidiOutput};
use std::time::Duration;

/// Each has a name of its own, or JACK would number whichever came second.
const SENDER: &str = "Chipgrid out";
const RECEIVER: &str = "Chipgrid in";
const LOOKOUT: &str = "Chipgrid lookout";
const VIRTUAL: &str = "virtual";
const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Out,
    In,
}

fn ports<T: MidiIO>(client: &T) -> Vec<(String, T::Port)> {
    let named = client.ports().into_iter().filter_map(|port| Some((client.port_name(&port).ok()?, port)));
    named.collect()
}

pub fn names(direction: Direction) -> Result<Vec<String>> {
    let _hushed = device::hush_alsa();
    Ok(match direction {
        Direction::Out => {
            ports(&MidiOutput::new(LOOKOUT).map_err(Error::new)?).into_iter().map(|(name, _)| name).collect()
        }
        Direction::In => {
            ports(&MidiInput::new(LOOKOUT).map_err(Error::new)?).into_iter().map(|(name, _)| name).collect()
        }
    })
}

#[derive(Default)]
struct Link {
    wanted: Option<String>,
    /// The port's whole name, while it is connected.
    connected: Option<String>,
    has_complained: bool,
}

pub struct Watcher {
    links: [Link; 2],
    input: Option<MidiInputConnection<()>>,
    /// Clients that only list ports. Making a new one for every look would disturb a JACK server.
    lookouts: (Option<MidiOutput>, Option<MidiInput>),
    outgoing: Sender<Outgoing>,
    synth_thread: Sender<Message>,
    notices: Sender<Notice>,
}

impl Watcher {
    pub fn new(
        gear: &super::GearConfig,
        outgoing: Sender<Outgoing>,
        synth_thread: Sender<Message>,
        notices: Sender<Notice>,
    ) -> Self {
        let links =
            [&gear.midi_out, &gear.midi_in].map(|wanted| Link { wanted: wanted.clone(), ..Link::default() });
        Self { links, input: None, lookouts: (None, None), outgoing, synth_thread, notices }
    }

    /// `ready` is dropped after the first look.
    pub fn run(mut self, wishes: &Receiver<(Direction, Option<String>)>, ready: Sender<()>) {
        let _hushed = device::hush_alsa();
        let mut ready = Some(ready);
        loop {
            [Direction::Out, Direction::In].into_iter().for_each(|direction| self.look(direction));
            ready.take();
            match wishes.recv_timeout(LOOK_EVERY) {
                Ok((direction, wanted)) => {
                    self.disconnect(direction);
                    self.links[direction as usize] = Link { wanted, ..Link::default() };
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn look(&mut self, direction: Direction) {
        let Some(wanted) = self.links[direction as usize].wanted.clone() else { return };
        let present = self.present(direction);
        let way = ["output", "input"][direction as usize];
        if let Some(name) = &self.links[direction as usize].connected {
            if name == VIRTUAL || present.as_ref().is_ok_and(|names| names.contains(name)) {
                return;
            }
            self.disconnect(direction);
        }
        let found = present.and_then(|names| {
            match gear_config::choose(names.into_iter().map(|name| (name, ())), &wanted) {
                _ if wanted == VIRTUAL => Ok(VIRTUAL.to_string()),
                Some((name, ())) => Ok(name),
                None => Err(Error::new("no port has that in its name")),
            }
        });
        let connected = found.and_then(|name| self.connect(direction, &name).map(|()| name));
        let link = &mut self.links[direction as usize];
        let notice = match &connected {
            Ok(name) => Some(Notice::Info(format!("MIDI {way}: {name}"))),
            Err(_) if link.has_complained => None,
            Err(cause) => Some(Notice::Problem(format!(
                "MIDI {way} “{wanted}”: {cause}; it will connect when it appears"
            ))),
        };
        link.has_complained = connected.is_err();
        link.connected = connected.ok();
        notice.map(|notice| self.notices.send(notice));
    }

    fn present(&mut self, direction: Direction) -> Result<Vec<String>> {
        fn list<T: MidiIO>(
            lookout: &mut Option<T>,
            make: fn(&str) -> std::result::Result<T, midir::InitError>,
        ) -> Result<Vec<String>> {
            let client = lookout.take().map_or_else(|| make(LOOKOUT), Ok).map_err(Error::new)?;
            Ok(ports(lookout.insert(client)).into_iter().map(|(name, _)| name).collect())
        }
        match direction {
            Direction::Out => list(&mut self.lookouts.0, MidiOutput::new),
            Direction::In => list(&mut self.lookouts.1, MidiInput::new),
        }
    }

    fn disconnect(&mut self, direction: Direction) {
        self.links[direction as usize].connected = None;
        if direction == Direction::Out {
            self.outgoing.send(Outgoing::Port(None)).ok();
        } else if self.input.take().is_some() {
            self.synth_thread.send(Message::MidiGone).ok();
        }
    }

    fn connect(&mut self, direction: Direction, name: &str) -> Result<()> {
        fn find<T: MidiIO>(client: &T, name: &str) -> Result<T::Port> {
            ports(client)
                .into_iter()
                .find(|(other, _)| other == name)
                .map(|(_, port)| port)
                .ok_or_else(|| Error::new("it has just gone"))
        }
        if direction == Direction::Out {
            let client = MidiOutput::new(SENDER).map_err(Error::new)?;
            let mut connection = match name {
                #[cfg(unix)]
                VIRTUAL => midir::os::unix::VirtualOutput::create_virtual(client, "out"),
                #[cfg(not(unix))]
                VIRTUAL => return Err(Error::new("this system has no virtual ports")),
                _ => find(&client, name).map(|port| client.connect(&port, "out"))?,
            }
            .map_err(Error::new)?;
            // A port that has gone is noticed at the next look.
            let port: Port = Box::new(move |bytes| connection.send(bytes).unwrap_or_default());
            self.outgoing.send(Outgoing::Port(Some(port))).ok();
        } else {
            let mut client = MidiInput::new(RECEIVER).map_err(Error::new)?;
            let synth_thread = self.synth_thread.clone();
            client.ignore(Ignore::SysexAndActiveSense);
            let hear = move |_, bytes: &[u8], (): &mut ()| {
                drop(synth_thread.send(Message::Midi(clock::now(), bytes.to_vec())))
            };
            let connection = match name {
                #[cfg(unix)]
                VIRTUAL => midir::os::unix::VirtualInput::create_virtual(client, "in", hear, ()),
                #[cfg(not(unix))]
                VIRTUAL => return Err(Error::new("this system has no virtual ports")),
                _ => find(&client, name).map(|port| client.connect(&port, "in", hear, ()))?,
            };
            self.input = Some(connection.map_err(Error::new)?);
        }
        Ok(())
    }
}
