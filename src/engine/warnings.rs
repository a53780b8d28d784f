//! What went wrong while a song played, each thing said once.

use std::collections::BTreeSet;

const MOST: usize = 50;

#[derive(Default)]
pub struct Warnings {
    given: BTreeSet<String>,
    untaken: Vec<String>,
}

impl Warnings {
    pub fn add(&mut self, warning: String) {
        if self.given.len() < MOST && self.given.insert(warning.clone()) {
            self.untaken.push(warning);
        }
    }

    pub fn take(&mut self) -> Vec<String> {
        std::mem::take(&mut self.untaken)
    }
}
