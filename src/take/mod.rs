//! Takes: a performance as lines of text, each a cycle, a kind and some JSON. docs/takes.md has the format.

mod lines;
mod reader;
#[cfg(test)]
mod tests;
mod upgrade;
mod writer;

pub use reader::{LARGEST_TAKE, read};
pub use writer::{Entry, TakeWriter};

pub fn open(path: &std::path::Path) -> crate::error::Result<crate::engine::Performance> {
    read(&crate::files::read(path, reader::LARGEST_TAKE)?).map_err(|error| error.in_file(path.display()))
}
