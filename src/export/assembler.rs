//! Just enough of a 6502 assembler for the NSF player.

#[derive(Clone, Copy, Debug)]
pub enum Mnemonic {
    And,
    Beq,
    Bit,
    Bmi,
    Bne,
    Bvc,
    Cpx,
    Dec,
    Inc,
    Jmp,
    Jsr,
    Lda,
    Ldy,
    Pha,
    Pla,
    Rts,
    Sta,
    Stx,
    Sty,
    Tax,
}

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    Implied,
    Immediate(u8),
    ZeroPage(u8),
    /// `(address),Y`
    Pointer(u8),
    Absolute(u16),
    /// A label, for a jump or a call.
    To(&'static str),
    /// A label, for a branch.
    Near(&'static str),
    /// `label,X`
    Table(&'static str),
}

pub enum Line {
    Label(&'static str),
    Op(Mnemonic, Operand),
    Bytes(Vec<u8>),
}

fn opcode(mnemonic: Mnemonic, operand: Operand) -> u8 {
    use {Mnemonic::*, Operand::*};
    match (mnemonic, operand) {
        (And, Immediate(_)) => 0x29,
        (Beq, Near(_)) => 0xF0,
        (Bit, ZeroPage(_)) => 0x24,
        (Bmi, Near(_)) => 0x30,
        (Bne, Near(_)) => 0xD0,
        (Bvc, Near(_)) => 0x50,
        (Cpx, Immediate(_)) => 0xE0,
        (Dec, ZeroPage(_)) => 0xC6,
        (Inc, ZeroPage(_)) => 0xE6,
        (Jmp, To(_)) => 0x4C,
        (Jsr, To(_)) => 0x20,
        (Lda, Immediate(_)) => 0xA9,
        (Lda, ZeroPage(_)) => 0xA5,
        (Lda, Pointer(_)) => 0xB1,
        (Lda, Table(_)) => 0xBD,
        (Ldy, Immediate(_)) => 0xA0,
        (Ldy, ZeroPage(_)) => 0xA4,
        (Pha, Implied) => 0x48,
        (Pla, Implied) => 0x68,
        (Rts, Implied) => 0x60,
        (Sta, ZeroPage(_)) => 0x85,
        (Sta, Pointer(_)) => 0x91,
        (Sta, Absolute(_)) => 0x8D,
        (Stx, ZeroPage(_)) => 0x86,
        (Sty, ZeroPage(_)) => 0x84,
        (Sty, Absolute(_)) => 0x8C,
        (Tax, Implied) => 0xAA,
        _ => unreachable!("the player does not use {mnemonic:?} {operand:?}"),
    }
}

pub struct Program {
    pub code: Vec<u8>,
    labels: Vec<(&'static str, u16)>,
}

impl Program {
    /// The first pass finds where the labels are, and the second uses them.
    pub fn assemble(origin: u16, lines: &[Line]) -> Self {
        let first = Self::pass(origin, lines, &|_| origin);
        Self::pass(origin, lines, &|label| first.address(label))
    }

    pub fn address(&self, label: &str) -> u16 {
        self.labels
            .iter()
            .find(|(name, _)| *name == label)
            .expect("the player defines each label that it uses")
            .1
    }

    fn pass(origin: u16, lines: &[Line], address: &dyn Fn(&str) -> u16) -> Self {
        let mut program = Self { code: Vec::new(), labels: Vec::new() };
        for line in lines {
            let here = origin + program.code.len() as u16;
            match line {
                Line::Label(name) => program.labels.push((name, here)),
                Line::Bytes(bytes) => program.code.extend(bytes),
                Line::Op(mnemonic, operand) => {
                    program.code.push(opcode(*mnemonic, *operand));
                    match *operand {
                        Operand::Implied => {}
                        Operand::Immediate(byte) | Operand::ZeroPage(byte) | Operand::Pointer(byte) => {
                            program.code.push(byte)
                        }
                        Operand::Absolute(word) => program.code.extend(word.to_le_bytes()),
                        Operand::To(label) | Operand::Table(label) => {
                            program.code.extend(address(label).to_le_bytes())
                        }
                        Operand::Near(label) => {
                            program.code.push(address(label).wrapping_sub(here + 2) as u8)
                        }
                    }
                }
            }
        }
        program
    }
}
