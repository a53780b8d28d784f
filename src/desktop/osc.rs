//! OSC and plain UDP.

use crate::command::Timed;
use crate::error::{Error, Result, excerpt};
use rosc::{OscMessage, OscPacket, OscType};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};

/// More than this a second is a flood, and the system drops what is not read.
const MOST_A_SECOND: u32 = 500;
const LARGEST_PACKET: usize = 1536;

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

/// Passes commands on until `obey` says that nobody wants them any more.
pub fn listen(socket: &UdpSocket, mut obey: impl FnMut(Timed) -> bool) {
    // A packet too large for the buffer would be cut short, and its start taken for all of it.
    let mut packet = [0; u16::MAX as usize];
    let mut window_began = super::clock::now();
    let mut cost = 0;
    loop {
        let commands = socket.recv(&mut packet).map_or(Vec::new(), |size| commands(&packet[..size]));
        cost += commands.len().max(1) as u32;
        for command in commands {
            let is_wanted = obey(command);
            if !is_wanted {
                return;
            }
        }
        if cost >= MOST_A_SECOND / 10 {
            std::thread::sleep(super::clock::until(window_began + super::clock::SECOND / 10));
            window_began = super::clock::now();
            cost = 0;
        }
    }
}

/// The musical commands in a packet. Anything else in it is dropped.
pub fn commands(packet: &[u8]) -> Vec<Timed> {
    if packet.len() > LARGEST_PACKET {
        return Vec::new();
    }
    let mut found = Vec::new();
    let mut waiting = Vec::from_iter(rosc::decoder::decode_udp(packet).ok().map(|(_, packet)| packet));
    while let Some(packet) = waiting.pop() {
        match packet {
            OscPacket::Message(message) => found.extend(command(&message)),
            OscPacket::Bundle(bundle) => waiting.extend(bundle.content.into_iter().rev()),
        }
    }
    found
}

/// The address's parts and then the arguments are the command's words: `/set/a 3`, `/set a 3` and
/// `/chipgrid "set:a:3"` are all `set:a:3`.
fn command(message: &OscMessage) -> Option<Timed> {
    let path: Vec<String> = message
        .addr
        .split('/')
        .filter(|part| !part.is_empty())
        .skip_while(|part| *part == "chipgrid")
        .map(String::from)
        .collect();
    let takes_decimals = path.first().is_some_and(|name| name == "bpm" || name == "swing");
    let word = |argument: &OscType| match argument {
        OscType::String(text) => Some(text.clone()),
        OscType::Int(number) => Some(number.to_string()),
        OscType::Long(number) => Some(number.to_string()),
        OscType::Float(number) => Some((if takes_decimals { *number } else { number.round() }).to_string()),
        OscType::Double(number) => Some((if takes_decimals { *number } else { number.round() }).to_string()),
        OscType::Bool(is_on) => Some(u8::from(*is_on).to_string()),
        _ => None,
    };
    let words = message.args.iter().map(word).collect::<Option<Vec<String>>>()?;
    // A button sends 1 as it goes down and 0 as it comes up.
    let as_button = || Timed::parse(&path.join(":")).ok().filter(|_| words == ["1"]);
    Timed::parse(&[path.clone(), words.clone()].concat().join(":")).ok().or_else(as_button)
}

#[cfg(test)]
mod tests {
    use super::*;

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
