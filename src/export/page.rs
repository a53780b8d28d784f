//! A song as one web page, which plays it and can edit it.

use super::Export;
use crate::error::{Error, Result, bail};
use crate::files::{self, MEGABYTE};
use crate::song::link::PAGE_SLOT;
use std::path::PathBuf;

const LARGEST_PAGE: u64 = 16 * MEGABYTE;

/// The one that `CHIPGRID_PAGE` names, or else the one that `scripts/web build` leaves near a built program.
fn empty_page() -> Option<PathBuf> {
    let built = || Some(std::env::current_exe().ok()?.parent()?.parent()?.join("web").join("index.html"));
    std::env::var_os("CHIPGRID_PAGE").map(PathBuf::from).or_else(|| built().filter(|path| path.exists()))
}

impl Export<'_> {
    pub fn write_page(&self) -> Result<()> {
        if self.plan.performance.is_take() {
            bail!("a page holds a song, not a take");
        }
        let advice = "a page needs Chipgrid's browser build: run `scripts/web build` in its source, and set CHIPGRID_PAGE \
                      to the target/web/index.html that it writes";
        let path = empty_page().ok_or_else(|| Error::new(advice))?;
        let page = files::read_text(&path, LARGEST_PAGE)?;
        let halves =
            page.split_once(PAGE_SLOT).and_then(|(before, rest)| Some((before, &rest[rest.find('<')?..])));
        let (before, after) =
            halves.ok_or_else(|| Error::new("this is not Chipgrid's page").in_file(path.display()))?;
        self.warn_all(self.song().outside_files("the page"));
        self.write_whole([before, PAGE_SLOT, &self.song().link_fragment()?, after].concat().as_bytes())
    }
}
