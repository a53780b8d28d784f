//! OSC and plain UDP.

use super::clock;
use crate::command::Timed;
use crate::error::{Error, Result, excerpt};
use crate::player::Osc;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use rosc::{OscMessage, OscPacket, OscTime, OscType};
use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::time::{Duration, SystemTime};

/// More than this a second is a flood, and the system drops what is not read.
const MOST_A_SECOND: u32 = 500;
const LARGEST_PACKET: usize = 1536;
/// For a time tag.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Somewhere to send datagrams.
pub struct Destination {
    socket: UdpSocket,
    target: SocketAddr,
}

impl Destination {
    pub fn new(flag: &str, address: &str) -> Result<Self> {
        let unusable = |cause: &dyn std::fmt::Display| {
            Error::new(format!("{flag} {}: {cause}; write it like 127.0.0.1:9000", excerpt(address)))
        };
        // "localhost" gives both kinds of address, and most receivers listen only on the older one.
        let found = address
            .to_socket_addrs()
            .map_err(|cause| unusable(&cause))?
            .filter(|found| found.port() != 0)
            .min_by_key(SocketAddr::is_ipv6);
        let target = found.ok_or_else(|| unusable(&"it needs a host, and a port from 1 to 65535"))?;
        let own: IpAddr = match target.ip() {
            ip if ip.is_loopback() => ip,
            IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
            IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
        };
        let socket =
            UdpSocket::bind((own, 0)).and_then(|socket| socket.set_nonblocking(true).map(|()| socket));
        Ok(Self { socket: socket.map_err(|cause| unusable(&cause))?, target })
    }

    /// As with any datagram, one that cannot go is lost.
    pub fn send(&self, bytes: &[u8]) {
        self.socket.send_to(bytes, self.target).ok();
    }
}

pub fn encode(path: &str, values: &[i32]) -> Vec<u8> {
    let message = OscMessage { addr: path.into(), args: values.iter().copied().map(OscType::Int).collect() };
    rosc::encoder::encode(&OscPacket::Message(message)).unwrap_or_default()
}

pub fn bind(address: &str) -> Result<UdpSocket> {
    let on_loopback = address.parse::<u16>().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port)));
    let unusable = |cause: String| Error::new(format!("--osc-in {}: {cause}", excerpt(address)));
    let own = on_loopback.or_else(|_| address.parse()).ok().filter(|own: &SocketAddr| own.port() != 0);
    let own = own
        .ok_or_else(|| unusable("write a port from 1 to 65535, or an address such as 0.0.0.0:9000".into()))?;
    UdpSocket::bind(own).map_err(|cause| unusable(format!("cannot listen there: {cause}")))
}

/// Passes each message on, with the time on the live clock at which it is due, until nobody wants them any more.
pub fn listen(socket: &UdpSocket, heard: &Sender<(i64, Osc)>) {
    // A packet too large for the buffer would be cut short, and its start taken for all of it.
    let mut packet = [0; u16::MAX as usize];
    let mut window_began = clock::now();
    let mut cost = 0;
    loop {
        let messages =
            socket.recv(&mut packet).map_or(Vec::new(), |size| messages(&packet[..size], SystemTime::now()));
        let now = clock::now();
        cost += messages.len().max(1) as u32;
        for (wait, message) in messages {
            if heard.send((now + wait.as_nanos() as i64, message)).is_err() {
                return;
            }
        }
        if cost >= MOST_A_SECOND / 10 {
            std::thread::sleep(clock::until(window_began + clock::SECOND / 10));
            window_began = clock::now();
            cost = 0;
        }
    }
}

/// Holds each message back until it would be heard on time. `latency` is from the player to the speakers.
pub fn keep_time(heard: &Receiver<(i64, Osc)>, latency: impl Fn() -> i64, mut obey: impl FnMut(Osc) -> bool) {
    // By time, and then by order of arrival. The limits on waiting and on the rate keep it short.
    let mut waiting = BTreeMap::<(i64, u64), Osc>::new();
    for count in 0.. {
        while let Some(due) = waiting.first_entry().filter(|first| first.key().0 - latency() <= clock::now())
        {
            if !obey(due.remove()) {
                return;
            }
        }
        let wait =
            waiting.first_key_value().map_or(LONGEST_WAIT, |((time, _), _)| clock::until(time - latency()));
        match heard.recv_timeout(wait) {
            Ok((time, message)) => drop(waiting.insert((time, count), message)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
    }
}

/// The messages in a packet, each with how long after `now` its time tag is.
pub fn messages(packet: &[u8], now: SystemTime) -> Vec<(Duration, Osc)> {
    let refused = |address: &str, why: String| {
        (Duration::ZERO, Osc { address: address.into(), position: None, command: Err(why) })
    };
    if packet.len() > LARGEST_PACKET {
        return vec![refused("packet", format!("it is larger than {LARGEST_PACKET} bytes"))];
    }
    let Ok((_, packet)) = rosc::decoder::decode_udp(packet) else {
        return vec![refused("packet", "it is malformed".into())];
    };
    let mut found = Vec::new();
    let mut waiting = vec![(Duration::ZERO, packet)];
    while let Some((wait, packet)) = waiting.pop() {
        match packet {
            OscPacket::Message(message) if wait > LONGEST_WAIT => {
                let why = format!(
                    "its time tag is {} s ahead, and the limit is {}",
                    wait.as_secs(),
                    LONGEST_WAIT.as_secs()
                );
                found.push(refused(&message.addr, why));
            }
            OscPacket::Message(message) => found.push((wait, read(message))),
            OscPacket::Bundle(bundle) => {
                let wait = wait.max(time_until(bundle.timetag, now));
                waiting.extend(bundle.content.into_iter().rev().map(|packet| (wait, packet)));
            }
        }
    }
    found
}

fn time_until(tag: OscTime, now: SystemTime) -> Duration {
    let seconds = |time: OscTime| f64::from(time.seconds) + f64::from(time.fractional) / 2f64.powi(32);
    let ahead = OscTime::try_from(now).map_or(0.0, |now| seconds(tag) - seconds(now));
    Duration::from_secs_f64(ahead.max(0.0))
}

fn read(message: OscMessage) -> Osc {
    let position = match message.args[..] {
        [] => Some(1.0),
        [OscType::Float(number)] => Some(number.into()),
        [OscType::Double(number)] => Some(number),
        [OscType::Int(number)] => Some(number.into()),
        [OscType::Bool(is_on)] => Some(u8::from(is_on).into()),
        _ => None,
    };
    let command = command(&message).map_err(|error| error.to_string());
    Osc { address: message.addr, position: position.filter(|number: &f64| number.is_finite()), command }
}

/// The address's parts and then the arguments are the command's words: `/set/a 3`, `/set a 3` and
/// `/chipgrid "set:a:3"` are all `set:a:3`.
fn command(message: &OscMessage) -> Result<Option<Timed>> {
    let parts = message.addr.split('/').filter(|part| !part.is_empty());
    let path: Vec<String> = parts.skip_while(|part| *part == "chipgrid").map(String::from).collect();
    let takes_decimals = path.first().is_some_and(|name| ["bpm", "swing", "level"].contains(&name.as_str()));
    let word = |argument: &OscType| match argument {
        OscType::String(text) => Some(text.clone()),
        OscType::Int(number) => Some(number.to_string()),
        OscType::Long(number) => Some(number.to_string()),
        OscType::Float(number) => Some((if takes_decimals { *number } else { number.round() }).to_string()),
        OscType::Double(number) => Some((if takes_decimals { *number } else { number.round() }).to_string()),
        OscType::Bool(is_on) => Some(u8::from(*is_on).to_string()),
        _ => None,
    };
    let words: Option<Vec<String>> = message.args.iter().map(word).collect();
    let words = words.ok_or_else(|| Error::new("an argument is neither a number nor a text"))?;
    // A button sends 1 as it goes down and 0 as it comes up.
    match Timed::parse(&path.join(":")) {
        Ok(timed) if words == ["1"] || words == ["0"] => Ok((words == ["1"]).then_some(timed)),
        _ => Timed::parse(&[path, words].concat().join(":")).map(Some),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn commands(packet: &[u8]) -> Vec<Timed> {
        messages(packet, SystemTime::now())
            .into_iter()
            .filter_map(|(_, message)| message.command.ok()?)
            .collect()
    }

    #[test]
    fn a_bundle_waits_for_its_time_tag_within_the_limit() {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1_800_000_000);
        let after = |seconds: f64| {
            let timetag =
                (now - Duration::from_secs(60) + Duration::from_secs_f64(60.0 + seconds)).try_into().unwrap();
            let content = vec![OscPacket::Message(OscMessage { addr: "/stop".into(), args: Vec::new() })];
            let packet =
                rosc::encoder::encode(&OscPacket::Bundle(rosc::OscBundle { timetag, content })).unwrap();
            let (wait, message) = messages(&packet, now).remove(0);
            (wait.as_millis(), message.command.err())
        };
        assert_eq!([after(-5.0), after(2.25)], [(0, None), (2250, None)]);
        assert_eq!(after(11.0), (0, Some("its time tag is 11 s ahead, and the limit is 10".into())));
    }

    #[test]
    fn osc_takes_musical_commands_and_nothing_else() {
        let text = |text: &str| OscType::String(text.into());
        let cases = |address: &str, args| {
            let packet =
                rosc::encoder::encode(&OscPacket::Message(OscMessage { addr: address.into(), args }))
                    .unwrap();
            commands(&packet).iter().map(ToString::to_string).collect::<String>()
        };
        assert_eq!(cases("/bpm", vec![OscType::Float(140.5)]), "bpm:140.5");
        assert_eq!(cases("/set/a", vec![OscType::Float(11.8)]), "set:a:c");
        assert_eq!(cases("/chipgrid", vec![text("toggle:l@bar")]), "toggle:l@bar");
        assert_eq!([1, 0].map(|state| cases("/mute/2", vec![OscType::Int(state)])), ["mute:2", ""]);
        assert_eq!(
            ["quit", "save", "render x.wav", "open x"].map(|line| cases("/chipgrid", vec![text(line)])),
            [""; 4]
        );
        assert_eq!(cases("/bpm", vec![OscType::Float(f32::NAN)]), "");
    }

    #[test]
    fn a_bundle_runs_whole_or_not_at_all() {
        let bundle = |count: usize| {
            let message = [&[0, 0, 0, 16][..], &encode("/add/a", &[1])].concat();
            [&b"#bundle\0\0\0\0\0\0\0\0\x01"[..], &message.repeat(count)].concat()
        };
        assert_eq!(bundle(76).len(), 1536);
        assert_eq!([76, 77].map(|count| commands(&bundle(count)).len()), [76, 0]);
    }
}
