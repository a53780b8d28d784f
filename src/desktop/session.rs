//! Starting the live threads, and stopping them so that nothing is left sounding or half written.

use super::config::Config;
use super::controls::Controls;
use super::device::DeviceRequest;
use super::follower::Follower;
use super::midi_ports::{Direction, Watcher};
use super::osc::{self, Destination};
use super::output::Output;
use super::playlist::Playlist;
use super::recorder::Recorder;
use super::sender::{EventSender, Outgoing};
use super::synth_thread::{Duties, Gauges, Lines, Message, SynthThread};
use super::{Notice, clock, gear_config};
use crate::command::{Command, Timed};
use crate::engine::{Input, Performance, Wants};
use crate::error::{Error, Result, bail};
use crate::files::Inputs;
use crate::player::Report;
use crossbeam_channel::{Receiver, Sender, unbounded};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

const USUAL_BUFFER: i64 = 256;
const MOST_WAITING_REPORTS: usize = 64;

pub struct Session {
    messages: Sender<Message>,
    outgoing: Sender<Outgoing>,
    port_wishes: Sender<(Direction, Option<String>)>,
    notice_sender: Sender<Notice>,
    pub notices: Receiver<Notice>,
    pub reports: Receiver<(i64, Report)>,
    pub gauges: Arc<Gauges>,
    synth_thread: JoinHandle<()>,
    event_sender: JoinHandle<()>,
    recordings: Vec<JoinHandle<bool>>,
}

fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>> {
    std::thread::Builder::new()
        .name(name.into())
        .spawn(work)
        .map_err(|cause| Error::new(format!("cannot start a thread: {cause}")))
}

impl Session {
    /// With a programme it plays that and ends. Without, it plays on and reports to an editor.
    pub fn start(
        performance: Performance,
        config: &Config,
        playlist: Option<Playlist>,
        record: &[PathBuf],
        inputs: &Inputs,
    ) -> Result<Self> {
        let gear = &config.gear;
        if gear.follow && gear.midi_in.is_none() {
            bail!("--follow needs --midi-in, the port whose clock to follow");
        }
        let destination = |flag, address: &Option<String>| {
            address.as_deref().map(|address| Destination::new(flag, address)).transpose()
        };
        let event_sender = EventSender::new(
            destination("--osc-out", &gear.osc_out)?,
            destination("--udp-out", &gear.udp_out)?,
            gear,
        );
        let osc_in = gear.osc_in.as_deref().map(osc::bind).transpose()?;
        let (messages, inbox) = unbounded();
        let (outgoing, outbox) = unbounded();
        let (notice_sender, notices) = unbounded();
        let recorders = record
            .iter()
            .map(|path| Recorder::create(path, inputs, notice_sender.clone()))
            .collect::<Result<Vec<_>>>()?;
        let (new_recorders, recordings) = recorders.into_iter().unzip();

        clock::now();
        let event_sender = spawn("post", move || event_sender.run(&outbox))?;
        let (port_wishes, wishes) = unbounded();
        let (ready, ports_are_ready) = unbounded();
        let for_watcher = gear.clone();
        let lines = (outgoing.clone(), messages.clone(), notice_sender.clone());
        spawn("midi ports", move || {
            Watcher::new(&for_watcher, lines.0, lines.1, lines.2).run(&wishes, ready)
        })?;
        if let Some(socket) = osc_in {
            let messages = messages.clone();
            spawn("osc", move || {
                osc::listen(&socket, |timed| messages.send(Message::Outside(Input::Command(timed))).is_ok())
            })?;
        }

        let gauges = Arc::<Gauges>::default();
        let (report_sender, reports) = crossbeam_channel::bounded(MOST_WAITING_REPORTS);
        let wants = Wants { sound: true, picture: playlist.is_none() || !record.is_empty(), events: true };
        let lines = Lines {
            messages: inbox,
            notices: notice_sender.clone(),
            outgoing: outgoing.clone(),
            reports: playlist.is_none().then_some(report_sender),
            gauges: gauges.clone(),
        };
        let mut controls = Controls::default();
        controls.bindings = config.controls.clone();
        controls.keyboard = gear.keyboard.unwrap_or_default();
        let follower = gear.follow.then(|| Follower::new(performance.song.tempo.bpm.value()));
        let first_inputs = Vec::from_iter(gear.follow.then(|| Input::Command(Timed::now(Command::Stop))));
        let duties = Duties { controls, follower, playlist, new_recorders, first_inputs };
        let request = DeviceRequest {
            device: gear.device.clone(),
            buffer: gear.buffer.unwrap_or(USUAL_BUFFER) as u32,
            rate: None,
        };
        let synth_thread = spawn("synth", move || {
            // The first tick's MIDI must find its port open.
            ports_are_ready.recv_timeout(Duration::from_secs(2)).ok();
            let output = Output::new(request, lines.notices.clone());
            SynthThread::new(performance.engine(output.rate, wants), output, lines, duties).run();
        })?;
        Ok(Self {
            messages,
            outgoing,
            port_wishes,
            notice_sender,
            notices,
            reports,
            gauges,
            synth_thread,
            event_sender,
            recordings,
        })
    }

    pub fn send(&self, message: Message) {
        // If the synth thread has ended, `is_over` tells.
        self.messages.send(message).ok();
    }

    pub fn is_over(&self) -> bool {
        self.synth_thread.is_finished()
    }

    pub fn record(&mut self, path: &Path, inputs: &Inputs) -> Result<()> {
        let (recorder, thread) = Recorder::create(path, inputs, self.notice_sender.clone())?;
        self.recordings.push(thread);
        self.send(Message::Record(recorder));
        Ok(())
    }

    /// Changes one of the rig's settings, by its key in the config file.
    pub fn change_gear(&self, key: &str, value: &str) -> Result<()> {
        let name = Some(value.to_string()).filter(|name| !name.is_empty());
        match key {
            "device" => self.send(Message::Device(name)),
            "midi_out" => drop(self.port_wishes.send((Direction::Out, name))),
            "midi_in" => drop(self.port_wishes.send((Direction::In, name))),
            "offset" => drop(self.outgoing.send(Outgoing::Offset(gear_config::parse_offset(value)?))),
            _ => self.send(Message::Keyboard(value.parse()?)),
        }
        Ok(())
    }

    /// Gives each notice that was still to be shown. Fails if a recording is not whole.
    pub fn finish(self, show: impl Fn(Notice)) -> Result<()> {
        self.send(Message::Quit);
        let synth_thread = self.synth_thread.join();
        self.outgoing.send(Outgoing::Finish).ok();
        let event_sender = self.event_sender.join();
        let failures = self
            .recordings
            .into_iter()
            .map(|thread| thread.join().unwrap_or(false))
            .filter(|is_whole| !is_whole)
            .count();
        self.notices.try_iter().for_each(show);
        match (synth_thread.and(event_sender), failures) {
            (Err(_), _) => bail!("the sound stopped because of a fault in Chipgrid"),
            (_, 0) => Ok(()),
            _ => bail!("a recording is incomplete"),
        }
    }
}
