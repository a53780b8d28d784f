//! An operator's one declaration. Dispatch, colours, hints, the guide and the manual all derive from it.

use super::op_context::OpContext;
use super::port::{Kind, Port};

/// What an operator does with a tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Behaviour {
    /// Writes a value on every tick.
    Computes,
    /// Writes any character, a bang perhaps, on every tick.
    Copies,
    /// Like `Copies`, past a chain of its own kind.
    Jumps,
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
    pub behaviour: Behaviour,
    pub summary: &'static str,
    /// A grid that shows it at work.
    pub example: &'static str,
    pub ports: &'static [Port],
    /// The cells that it holds beyond its ports, such as a track.
    pub data: Option<Port>,
    pub run: fn(&mut OpContext),
}

impl Operator {
    /// Its first input of a kind.
    pub fn port(&self, kind: Kind) -> Option<&Port> {
        self.ports.iter().find(|port| port.kind == kind)
    }

    /// Whether its data is of this kind.
    pub fn holds(&self, kind: Kind) -> bool {
        self.data.is_some_and(|data| data.kind == kind)
    }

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
/// With `op if needed`, the inputs are only held, which is much quicker, unless `needed(op)`.
macro_rules! operator {
    ($id:ident, $glyph:literal, $name:literal, $behaviour:ident, $summary:expr, $example:expr,
     |$op:ident $(if $needed:ident)? $(, $input:ident = $port:expr)* $(; $data:ident = $kind:ident)? => $body:expr) => {
        pub const $id: $crate::eval::Operator = $crate::eval::Operator {
            glyph: $glyph,
            name: $name,
            behaviour: $crate::eval::Behaviour::$behaviour,
            summary: $summary,
            example: $example,
            ports: &[$($port.named($crate::eval::scan::operator::port_name(stringify!($input)))),*],
            data: $crate::eval::scan::operator::first(&[$($crate::eval::Kind::$kind.at(1).named(stringify!($data)))?]),
            run: {
                #[inline(always)]
                fn run($op: &mut $crate::eval::scan::op_context::OpContext) {
                    if false $(|| !$needed($op))? {
                        return $op.hold_next(const { $crate::eval::scan::operator::reach(&[$($port),*]) });
                    }
                    $(let $input = $op.input(const { &$port });)*
                    $body
                }
                run
            },
        };
    };
}
pub(crate) use operator;

pub const fn first(ports: &[Port]) -> Option<Port> {
    if ports.is_empty() { None } else { Some(ports[0]) }
}

/// How far to the right the ports go. The optional ones do not count, since they never hold an operator.
pub const fn reach(ports: &[Port]) -> usize {
    match ports {
        [.., last] if !last.is_optional && last.offset > 0 => last.offset as usize,
        [earlier @ .., _] => reach(earlier),
        [] => 0,
    }
}

/// `mod` is a keyword, so the port is declared as `modulo`.
pub const fn port_name(variable: &'static str) -> &'static str {
    if matches!(variable.as_bytes(), b"modulo") { "mod" } else { variable }
}
