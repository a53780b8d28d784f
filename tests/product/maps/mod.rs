//! Tile maps in the format `papydeck grille 1`.

mod export;
mod format;
mod scenery;

use crate::support::*;

/// Four tiles, two by two: tile n is colour n, with colour 8 at its top left and a hole right of that.
fn sheet(side: usize) -> Picture {
    Picture::from_fn(2 * side, 2 * side, |x, y| match (x % side, y % side) {
        (0, 0) => NES[8],
        (1, 0) => HOLE,
        _ => NES[1 + x / side + 2 * (y / side)],
    })
}

/// A map's text, put together piece by piece. Its first four lines are the header.
#[derive(Clone)]
struct Map {
    side: usize,
    columns: usize,
    rows: usize,
    text: String,
}

impl Map {
    fn new(side: usize, columns: usize, rows: usize) -> Self {
        let text =
            format!("papydeck grille 1\ntuile {side}\ntaille {columns} {rows}\nplanche sheet_{side}.png\n");
        Self { side, columns, rows, text }
    }

    /// The size of the format's own example.
    fn usual() -> Self {
        Self::new(16, 40, 30)
    }

    fn line(mut self, line: &str) -> Self {
        self.text += &format!("{line}\n");
        self
    }

    /// A layer that is empty but for the starts of its first rows.
    fn layer(self, name: &str, starts: &[&str]) -> Self {
        (0..self.rows).fold(self.line(&format!("calque {name}")), |map, row| {
            let mut tiles: Vec<_> = starts.get(row).unwrap_or(&"").split_whitespace().collect();
            tiles.resize(map.columns, "0");
            map.line(&tiles.join(" "))
        })
    }

    /// Collision that is free but for the starts of its first lines, with so many signs along a tile's side.
    fn collision(self, signs: usize, starts: &[&str]) -> Self {
        let width = self.columns * signs;
        let line = |map: Self, row| map.line(&format!("{:.<width$}", starts.get(row).unwrap_or(&"")));
        (0..self.rows * signs).fold(self.line("collision"), line)
    }

    #[track_caller]
    fn replace(mut self, old: &str, new: &str) -> Self {
        assert!(self.text.contains(old), "no {old}");
        self.text = self.text.replacen(old, new, 1);
        self
    }

    /// A folder with `map.txt` and its sheet.
    fn save_with(&self, sheet: &Picture) -> Folder {
        let folder = Folder::new();
        folder.write("map.txt", &self.text);
        folder.write(&format!("sheet_{}.png", self.side), sheet.png());
        folder
    }

    fn save(&self) -> Folder {
        self.save_with(&sheet(self.side))
    }
}

#[track_caller]
fn drawn(folder: &Folder, map: &str) -> Picture {
    folder.chipgrid(&format!("map render {map} -o drawn.png")).succeeds();
    Picture::read(&folder.path("drawn.png"))
}

/// The collision's lines, a sign for each cell, as an export of `map.txt` writes them.
#[track_caller]
fn collision(folder: &Folder) -> Vec<String> {
    folder.chipgrid("map export map.txt --tile 8 -o cells").succeeds();
    collision_in(&folder.text("cells/map.txt"))
}

fn collision_in(text: &str) -> Vec<String> {
    text.lines().skip_while(|line| *line != "collision").skip(1).map(String::from).collect()
}
