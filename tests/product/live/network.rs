use super::{assert_wav_is_the_takes_render, rig_with};
use crate::support::rig::wait_until;
use crate::support::{ORCA, Outcome, Sound};
use std::net::UdpSocket;

fn listener() -> (UdpSocket, u16) {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    let port = socket.local_addr().unwrap().port();
    (socket, port)
}

/// What a program that has ended sent. A mark of our own, queued behind it, shows where that stops.
fn received(socket: &UdpSocket) -> Vec<Vec<u8>> {
    const MARK: &[u8] = b"that is all";
    socket.send_to(MARK, socket.local_addr().unwrap()).unwrap();
    let mut packets = Vec::new();
    let mut buffer = [0; 256];
    loop {
        let size = socket.recv(&mut buffer).unwrap();
        if &buffer[..size] == MARK {
            return packets;
        }
        packets.push(buffer[..size].to_vec());
    }
}

#[test]
fn osc_leaves_once_a_bang_with_its_values() {
    let (_turn, rig) = rig_with("bpm = 400", "D21C8\n*~a");
    let (socket, port) = listener();
    let message = |value: u8| [&b"/a\0\0,i\0\0\0\0\0"[..], &[value]].concat();
    rig.chipgrid(&format!("play song.toml --ticks 6 --osc-out localhost:{port}")).ends_well();
    assert_eq!(received(&socket), [0, 2, 4].map(message));
}

#[test]
fn orcas_osc_and_udp_each_go_only_where_they_are_told() {
    let (_turn, rig) = rig_with(ORCA, "D8.....\n.=b1z..\nD8.....\n.;03C..");
    let (osc, osc_port) = listener();
    let (udp, udp_port) = listener();
    rig.chipgrid(&format!(
        "play song.toml --ticks 1 --udp-out 127.0.0.1:{udp_port} --osc-out 127.0.0.1:{osc_port}"
    ))
    .ends_well();
    assert_eq!(
        (received(&osc), received(&udp)),
        (vec![b"/b\0\0,i\0\0\0\0\0\x23".to_vec()], vec![b"03C".to_vec()])
    );
}

#[test]
fn osc_commands_are_obeyed_and_journalled_and_rubbish_is_dropped() {
    let (_turn, rig) = rig_with("", "*P04A0");
    let (sender, _) = listener();
    let (_, port) = listener();
    let mut player =
        rig.chipgrid(&format!("play song.toml --bars 99 --osc-in {port} --record a.take --record a.wav"));
    wait_until("it plays", || rig.text("a.take").contains(" time"));
    let own_address = format!("0100007F:{port:04X}");
    assert!(
        std::fs::read_to_string("/proc/net/udp").unwrap().contains(&own_address),
        "it must listen on loopback only"
    );
    let mut random = fastrand::Rng::with_seed(1);
    let send = |bytes: &[u8]| sender.send_to(bytes, ("127.0.0.1", port)).unwrap();
    for _ in 0..5000 {
        send(&std::iter::repeat_with(|| random.u8(..)).take(60).collect::<Vec<_>>());
    }
    send(b"/quit\0\0\0,\0\0\0");
    wait_until("the command is obeyed", || {
        send(b"/stop\0\0\0,\0\0\0") > 0 && rig.text("a.take").contains("\"stop\"")
    });
    wait_until("it goes on in silence", || {
        rig.text("a.take").lines().last().is_some_and(|line| line.ends_with("time"))
    });
    player.signal(libc::SIGINT);
    player.ends_well();
    let live = Sound::read(&rig.path("a.wav"));
    assert_wav_is_the_takes_render(&rig, "a.wav", "a.take");
    assert_eq!(live.bursts(0.01).len(), 1, "the flood must not break the note");
}

#[test]
fn a_bad_address_is_refused_before_anything_plays() {
    let (_turn, rig) = rig_with("", "");
    for (flag, advice) in
        [("--osc-out 9000", "127.0.0.1:9000"), ("--osc-in 70000", "1 to 65535"), ("--follow", "--midi-in")]
    {
        Outcome::of(&mut rig.command(crate::support::BINARY, &format!("play song.toml {flag}")))
            .is_refused(&[advice]);
    }
}
