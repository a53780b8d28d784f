//! Just enough of a 6502 assembler for the players beside it. It reads only our own source, so a fault in that is a bug.
//!
//! A line is `label:`, `name = value` or an instruction. A value is a sum of names and numbers, with `$` for hexadecimal.

use std::collections::BTreeMap;

/// With no operand, and for the shifts, on A.
const IMPLIED: [(&str, u8); 21] = [
    ("asl", 0x0A),
    ("clc", 0x18),
    ("cld", 0xD8),
    ("dex", 0xCA),
    ("dey", 0x88),
    ("inx", 0xE8),
    ("iny", 0xC8),
    ("lsr", 0x4A),
    ("pha", 0x48),
    ("pla", 0x68),
    ("rol", 0x2A),
    ("rti", 0x40),
    ("rts", 0x60),
    ("sec", 0x38),
    ("sei", 0x78),
    ("tax", 0xAA),
    ("tay", 0xA8),
    ("txa", 0x8A),
    ("txs", 0x9A),
    ("tya", 0x98),
    ("nop", 0xEA),
];
const BRANCHES: [&str; 8] = ["bpl", "bmi", "bvc", "bvs", "bcc", "bcs", "bne", "beq"];
/// Most opcodes are three bits of operation, three of addressing mode, and two of group. This is by group and operation.
const GROUPS: [[&str; 8]; 3] = [
    ["", "bit", "jmp", "", "sty", "ldy", "cpy", "cpx"],
    ["ora", "and", "eor", "adc", "sta", "lda", "cmp", "sbc"],
    ["asl", "rol", "lsr", "ror", "stx", "ldx", "dec", "inc"],
];
const JSR: u8 = 0x20;

pub struct Program {
    origin: u16,
    pub code: Vec<u8>,
    names: BTreeMap<String, u16>,
}

impl Program {
    /// Each table is put after the code, under its name. The first pass finds the labels, and the second uses them.
    pub fn assemble(
        origin: u16,
        source: &str,
        constants: &[(&str, usize)],
        tables: &[(&str, Vec<u8>)],
    ) -> Self {
        let names = constants.iter().map(|(name, value)| (name.to_string(), *value as u16)).collect();
        let mut program = Self { origin, code: Vec::new(), names };
        for is_last_pass in [false, true] {
            program.code.clear();
            for line in source.lines() {
                program.read(line.split(';').next().unwrap_or_default().trim(), is_last_pass);
            }
            for (name, bytes) in tables {
                program.names.insert(name.to_string(), program.here());
                program.code.extend(bytes);
            }
        }
        program
    }

    pub fn address(&self, label: &str) -> u16 {
        self.names[label]
    }

    fn here(&self) -> u16 {
        self.origin + self.code.len() as u16
    }

    fn value(&self, sum: &str, is_last_pass: bool) -> u16 {
        let term = |term: &str| {
            let number =
                term.strip_prefix('$').map_or_else(|| term.parse(), |hex| u16::from_str_radix(hex, 16));
            let value = number.ok().or(self.names.get(term).copied());
            assert!(value.is_some() || !is_last_pass, "`{term}` is not defined");
            value.unwrap_or(self.origin)
        };
        sum.split('+').map(str::trim).map(term).sum()
    }

    fn read(&mut self, line: &str, is_last_pass: bool) {
        if let Some(label) = line.strip_suffix(':') {
            self.names.insert(label.into(), self.here());
        } else if let Some((name, value)) = line.split_once('=') {
            self.names.insert(name.trim().into(), self.value(value, true));
        } else if let Some((mnemonic, operand)) = line.split_once(' ') {
            self.instruction(mnemonic, operand, is_last_pass);
        } else if !line.is_empty() {
            self.code.push(IMPLIED.iter().find(|(name, _)| *name == line).expect("it is an instruction").1);
        }
    }

    fn instruction(&mut self, mnemonic: &str, operand: &str, is_last_pass: bool) {
        let (sum, index) = operand.split_once(',').unwrap_or((operand, ""));
        let value = self.value(sum.trim_matches(['#', '<', '>', '(', ')']), is_last_pass);
        let [low, high] = value.to_le_bytes();
        if let Some(condition) = BRANCHES.iter().position(|name| *name == mnemonic) {
            let distance = i32::from(value) - i32::from(self.here() + 2);
            assert!(i8::try_from(distance).is_ok() || !is_last_pass, "{operand} is too far for a branch");
            return self.code.extend([(condition as u8) << 5 | 0x10, distance as u8]);
        }
        if mnemonic == "jsr" {
            return self.code.extend([JSR, low, high]);
        }
        let place =
            GROUPS.as_flattened().iter().position(|name| *name == mnemonic).expect("it is an instruction")
                as u8;
        let group = place / 8;
        let (mode, bytes): (u8, &[u8]) = match (operand.as_bytes(), index) {
            ([b'#', part, ..], _) => {
                (if group == 1 { 2 } else { 0 }, &[if *part == b'>' { high } else { low }])
            }
            ([b'(', ..], "y") => (4, &[low]),
            (_, "") if high == 0 => (1, &[low]),
            (_, "") => (3, &[low, high]),
            (_, "x") if high == 0 => (5, &[low]),
            (_, "x") => (7, &[low, high]),
            (_, "y") if group == 1 => (6, &[low, high]),
            (_, "y") if mnemonic == "ldx" => (7, &[low, high]),
            _ => unreachable!("the players do not use {mnemonic} {operand}"),
        };
        self.code.push((place % 8) << 5 | mode << 2 | group);
        self.code.extend(bytes);
    }
}
