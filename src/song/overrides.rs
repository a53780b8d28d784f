//! A song with a setting changed by a flag. Its source is rewritten, so that a take of it carries the change.

use super::rewrite::Text;
use super::{Form, Home, Song, Source};
use crate::error::Result;
use crate::eval::Dialect;

impl Song {
    pub(crate) fn with_dialect(&self, dialect: Dialect) -> Result<Self> {
        if dialect == self.dialect {
            return Ok(self.clone());
        }
        let mut text = Text::of(self)?;
        text.set(&["dialect"], Some(dialect.name().into()));
        let source = Source { form: Form::Toml, text: text.to_string(), ..self.source.clone() };
        // Warnings about the grid still point at the lines of the file as it is on disk.
        Ok(Self { first_line: self.first_line, ..Self::read(&source, &Home::Nowhere)? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_new_source_alone_gives_the_dialect_and_the_same_grid() {
        let patch = Source::new("a.orca", Form::Orca, "....\n.:03\n....\n".into());
        let patch = Song::read(&patch, &Home::Nowhere).unwrap();
        let changed = patch.with_dialect(Dialect::OrcaJs).unwrap();
        let again = Song::read(&changed.source, &Home::Nowhere).unwrap();
        assert_eq!(again.dialect, Dialect::OrcaJs);
        assert_eq!(again.grid, patch.grid);
        assert!(!patch.warnings().is_empty());
        assert_eq!(changed.warnings(), patch.warnings());
    }
}
