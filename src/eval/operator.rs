//! An operator's one declaration. Dispatch, colours, hints, the guide and the manual all derive from it.

use super::port::Port;
use super::site::Site;

/// What an operator does with a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    /// Writes a value on every tick.
    Computes,
    /// Writes any character, a bang perhaps, on every tick.
    Copies,
    /// Like `Copies`, at a place that its inputs choose.
    Throws,
    Moves,
    /// Acts on every tick and writes nothing.
    Sets,
    /// Like `Sets`, even in a silenced part.
    Frames,
    /// Acts only when banged.
    Awaits,
}

pub struct Operator {
    pub glyph: char,
    pub name: &'static str,
    pub job: Job,
    pub summary: &'static str,
    /// A grid that shows it at work.
    pub example: &'static str,
    pub ports: &'static [Port],
    /// The cells that it holds beyond its ports, such as a track.
    pub data: Option<Port>,
    pub(super) run: fn(&mut Site),
}

impl Operator {
    /// "rate(1) C mod(8)"
    pub fn form(&self) -> String {
        let side =
            |left: bool| self.ports.iter().filter(move |port| (port.offset < 0) == left).map(Port::label);
        let data = self.data.map(|data| format!("{}…", data.name));
        side(true)
            .chain([self.glyph.to_string()])
            .chain(side(false))
            .chain(data)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

/// Declares an operator. Each port becomes a variable of its name, read and held before the body runs.
macro_rules! operator {
    ($id:ident, $glyph:literal, $name:literal, $job:ident, $summary:expr, $example:expr,
     |$site:ident $(, $input:ident = $port:expr)* $(; $data:ident = $kind:ident)? => $body:expr) => {
        pub const $id: $crate::eval::Operator = $crate::eval::Operator {
            glyph: $glyph,
            name: $name,
            job: $crate::eval::Job::$job,
            summary: $summary,
            example: $example,
            ports: &[$($port.named($crate::eval::operator::port_name(stringify!($input)))),*],
            data: $crate::eval::operator::first(&[$($crate::eval::Kind::$kind.at(1).named(stringify!($data)))?]),
            run: {
                #[inline(always)]
                fn run($site: &mut $crate::eval::site::Site) {
                    $(let $input = $site.input(const { &$port });)*
                    $body
                }
                run
            },
        };
    };
}
pub(super) use operator;

pub(super) const fn first(ports: &[Port]) -> Option<Port> {
    if ports.is_empty() { None } else { Some(ports[0]) }
}

/// `mod` is a keyword, so the port is declared as `modulo`.
pub(super) const fn port_name(variable: &'static str) -> &'static str {
    if matches!(variable.as_bytes(), b"modulo") { "mod" } else { variable }
}
