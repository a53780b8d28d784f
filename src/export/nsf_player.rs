//! The 6502 program in an NSF. On each call it reads the song's stream up to the next rest:
//!
//! - a byte below `JUMP` is a register's number, and the next byte is written to it;
//! - `JUMP`, a bank and an address go on from there;
//! - `REST` + n ends this call, and makes the next n do nothing.

use super::assembler::Line::{Bytes, Label, Op};
use super::assembler::Mnemonic::*;
use super::assembler::Operand::*;
use super::assembler::Program;
use crate::apu::{SAMPLE_BANK, Voice};

pub const ORIGIN: u16 = 0x8000;
/// The stream is read through this 4 KiB window. It ends at $C000, so bit 14 of an address tells when to turn over.
pub const WINDOW: u16 = 0xB000;
const WINDOW_BANK: u16 = 0x5FFB;
pub const JUMP: u8 = 0x7F;
pub const REST: u8 = 0x80;

const CURSOR: u8 = 0;
const CURSOR_PAGE: u8 = 1;
const REGISTER: u8 = 2;
const REGISTER_PAGE: u8 = 3;
const BANK: u8 = 4;
const RESTS: u8 = 5;

/// Each register that the stream can name, by its number.
pub fn registers() -> Vec<u16> {
    let vrc6 = Voice::ALL
        .into_iter()
        .filter(|voice| voice.is_vrc6())
        .flat_map(|voice| voice.registers()..voice.registers() + 3);
    (0x4000..=0x4017).chain(vrc6).chain([SAMPLE_BANK]).collect()
}

pub fn player(first_stream_bank: u8) -> Program {
    let [_, window_page] = WINDOW.to_le_bytes();
    let table = |byte: usize| Bytes(registers().iter().map(|address| address.to_le_bytes()[byte]).collect());
    let lines = [
        Label("init"),
        Op(Lda, Immediate(0)),
        Op(Sta, ZeroPage(RESTS)),
        Op(Sta, ZeroPage(CURSOR)),
        Op(Lda, Immediate(window_page)),
        Op(Sta, ZeroPage(CURSOR_PAGE)),
        Op(Lda, Immediate(first_stream_bank)),
        Label("select bank"),
        Op(Sta, ZeroPage(BANK)),
        Op(Sta, Absolute(WINDOW_BANK)),
        Op(Rts, Implied),
        Label("play"),
        Op(Lda, ZeroPage(RESTS)),
        Op(Beq, Near("next")),
        Op(Dec, ZeroPage(RESTS)),
        Op(Rts, Implied),
        Label("next"),
        Op(Jsr, To("fetch")),
        Op(Tax, Implied),
        Op(Bmi, Near("rest")),
        Op(Cpx, Immediate(JUMP)),
        Op(Beq, Near("jump")),
        Op(Lda, Table("low bytes")),
        Op(Sta, ZeroPage(REGISTER)),
        Op(Lda, Table("high bytes")),
        Op(Sta, ZeroPage(REGISTER_PAGE)),
        Op(Jsr, To("fetch")),
        Op(Sta, Pointer(REGISTER)),
        Op(Jmp, To("next")),
        Label("rest"),
        Op(And, Immediate(!REST)),
        Op(Sta, ZeroPage(RESTS)),
        Op(Rts, Implied),
        Label("jump"),
        Op(Jsr, To("fetch")),
        Op(Pha, Implied),
        Op(Jsr, To("fetch")),
        Op(Tax, Implied),
        Op(Jsr, To("fetch")),
        Op(Sta, ZeroPage(CURSOR_PAGE)),
        Op(Stx, ZeroPage(CURSOR)),
        Op(Pla, Implied),
        Op(Jsr, To("select bank")),
        Op(Jmp, To("next")),
        // Leaves the stream's next byte in A and 0 in Y, and keeps X.
        Label("fetch"),
        Op(Ldy, Immediate(0)),
        Op(Lda, Pointer(CURSOR)),
        Op(Inc, ZeroPage(CURSOR)),
        Op(Bne, Near("fetched")),
        Op(Inc, ZeroPage(CURSOR_PAGE)),
        Op(Bit, ZeroPage(CURSOR_PAGE)),
        Op(Bvc, Near("fetched")),
        Op(Ldy, Immediate(window_page)),
        Op(Sty, ZeroPage(CURSOR_PAGE)),
        Op(Inc, ZeroPage(BANK)),
        Op(Ldy, ZeroPage(BANK)),
        Op(Sty, Absolute(WINDOW_BANK)),
        Op(Ldy, Immediate(0)),
        Label("fetched"),
        Op(Rts, Implied),
        Label("low bytes"),
        table(0),
        Label("high bytes"),
        table(1),
    ];
    Program::assemble(ORIGIN, &lines)
}
