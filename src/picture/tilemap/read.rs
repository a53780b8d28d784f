//! Reading a map's text.

use super::image::{self, Image, Mirror};
use super::{CELL, Collision, FIRST_LINE, Fetch, Layer, MOST_LAYERS, Map, Placed, SIDES, Tag};
use crate::error::{Error, Result, bail, excerpt, suggestion};
use std::iter::Peekable;
use std::path::Path;

const KEYWORDS: [&str; 8] =
    ["tuile", "taille", "planche", "solides", "grimpables", "plateformes", "calque", "collision"];

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    whole: &'a str,
}

impl<'a> Line<'a> {
    /// The line up to its comment: a `#` that white space or the line's end follows.
    fn text(self) -> &'a str {
        let opens =
            |&(at, _): &(usize, &str)| self.whole[at + 1..].chars().next().is_none_or(char::is_whitespace);
        self.whole[..self.whole.match_indices('#').find(opens).map_or(self.whole.len(), |(at, _)| at)].trim()
    }

    fn keyword(self) -> &'a str {
        self.text().split_whitespace().next().unwrap_or_default()
    }

    fn argument(self) -> &'a str {
        self.text()[self.keyword().len()..].trim()
    }

    fn opens_section(self) -> bool {
        matches!(self.keyword(), "calque" | "collision")
    }

    fn fault<T>(self, cause: impl std::fmt::Display) -> Result<T> {
        Err(Error::new(cause).on_line(self.number))
    }

    fn fault_at<T>(self, index: usize, cause: String) -> Result<T> {
        Err(Error::new(cause).at(self.number, index + 1))
    }
}

struct Lines<'a, I: Iterator<Item = Line<'a>>>(Peekable<I>);

impl<'a, I: Iterator<Item = Line<'a>>> Lines<'a, I> {
    /// The next line that says something, if it is wanted.
    fn next_if(&mut self, wanted: impl Fn(Line) -> bool) -> Option<Line<'a>> {
        while self.0.next_if(|line| line.text().is_empty()).is_some() {}
        self.0.next_if(|line| wanted(*line))
    }
}

fn number(word: &str) -> Option<usize> {
    word.bytes()
        .all(|byte| byte.is_ascii_digit())
        .then(|| word.parse::<u32>().ok())
        .flatten()
        .map(|n| n as usize)
}

pub fn read(text: &str, folder: &Path, fetch: Fetch) -> Result<Map> {
    let mut lines = Lines((1..).zip(text.lines()).map(|(number, whole)| Line { number, whole }).peekable());
    let first = lines.next_if(|_| true).unwrap_or(Line { number: 1, whole: "" });
    if !first.text().split_whitespace().eq(FIRST_LINE.split(' ')) {
        return first.fault(format!("“{}”: a map's first line is “{FIRST_LINE}”", excerpt(first.text())));
    }
    let mut header: Vec<Line> = Vec::new();
    while let Some(line) = lines.next_if(|line| !line.opens_section()) {
        if !KEYWORDS.contains(&line.keyword()) {
            let word = line.keyword();
            return line.fault(format!("“{}” is not a keyword{}", excerpt(word), suggestion(word, KEYWORDS)));
        }
        let is_tag = Tag::ALL.iter().any(|tag| tag.keyword() == line.keyword());
        if let Some(earlier) =
            header.iter().filter(|_| !is_tag).find(|earlier| earlier.keyword() == line.keyword())
        {
            return line.fault(format!("“{}” was already given on line {}", line.keyword(), earlier.number));
        }
        header.push(line);
    }
    let header_end = lines.0.peek().copied().or(header.last().copied()).unwrap_or(first);
    let mut map = read_header(&header, header_end, folder, fetch)?;
    while let Some(line) = lines.next_if(|line| line.keyword() == "calque") {
        let layer = read_layer(&map, line, &mut lines)?;
        map.layers.push(layer);
    }
    if map.layers.is_empty() {
        return header_end.fault("a map needs at least one layer: “calque <name>”, then its rows");
    }
    match lines.next_if(|_| true) {
        Some(line) if !line.argument().is_empty() => {
            return line.fault("“collision” stands alone on its line");
        }
        Some(line) => read_collision(&mut map, line, lines.0)?,
        None => derive_collision(&mut map),
    }
    Ok(map)
}

fn read_header(header: &[Line], end: Line, folder: &Path, fetch: Fetch) -> Result<Map> {
    let required = |keyword: &str| match header.iter().find(|line| line.keyword() == keyword) {
        Some(line) => Ok(*line),
        None => end.fault(format!("the “{keyword}” line is missing; it comes before the first layer")),
    };
    let side_line = required("tuile")?;
    let size_line = required("taille")?;
    let sheet_line = required("planche")?;
    let Some(side) = number(side_line.argument()).filter(|side| SIDES.contains(side)) else {
        return side_line
            .fault(format!("“{}”: a tile's side is 8, 16, 24 or 32", excerpt(side_line.argument())));
    };
    let sizes: Vec<_> = size_line.argument().split_whitespace().take(3).map(number).collect();
    let [Some(columns), Some(rows)] = sizes[..] else {
        return size_line.fault("“taille” takes two numbers: the width and the height, in tiles");
    };
    super::check_size(columns * side / CELL, rows * side / CELL).or_else(|error| size_line.fault(error))?;
    let (sheet, base_tiles) =
        read_sheet(sheet_line.argument(), side, folder, fetch).or_else(|error| sheet_line.fault(error))?;
    let mut tags = vec![None; sheet.pixels.len() / (side * side)];
    for tag in Tag::ALL {
        header
            .iter()
            .filter(|line| line.keyword() == tag.keyword())
            .try_for_each(|line| read_tags(*line, tag, &mut tags))?;
    }
    Ok(Map {
        side,
        columns,
        rows,
        sheet,
        tags,
        layers: Vec::new(),
        collision: Vec::new(),
        collision_from: "",
        base_tiles,
    })
}

fn read_sheet(name: &str, side: usize, folder: &Path, fetch: Fetch) -> Result<(Image, usize)> {
    if !name.to_lowercase().ends_with(&format!("_{side}.png")) {
        bail!("“{}”: with tiles of {side}, the sheet's name ends in _{side}.png", excerpt(name));
    }
    let file = fetch(&folder.join(name.replace('\\', "/")), image::LARGEST_FILE)?;
    let checked = Image::decode(&file).and_then(|sheet| {
        if !sheet.width.is_multiple_of(side) || !sheet.height.is_multiple_of(side) {
            bail!("its {} × {} pixels do not divide into tiles of {side}", sheet.width, sheet.height);
        }
        super::within_budget(&sheet).map(|count| (sheet, count))
    });
    checked.map_err(|error| error.in_file(name))
}

fn read_tags(line: Line, tag: Tag, tags: &mut [Option<Tag>]) -> Result<()> {
    let mut ranges = Vec::new();
    for word in line.argument().split_whitespace() {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        match (number(first), number(last)) {
            (Some(first @ 1..), Some(last)) if first <= last && last <= tags.len() => {
                ranges.push((first, last))
            }
            (Some(1..), Some(last)) if last > tags.len() => {
                return line.fault(format!("“{word}”: the sheet has only {} tiles", tags.len()));
            }
            _ => {
                return line.fault(format!(
                    "“{}”: a tile number from 1, or a rising range such as 1-12",
                    excerpt(word)
                ));
            }
        }
    }
    // In order, each tile is visited once however many ranges name it.
    ranges.sort_unstable();
    let mut reached = 0;
    for (first, last) in ranges {
        for tile in first.max(reached + 1)..=last {
            if let Some(other) = tags[tile - 1].replace(tag).filter(|other| *other != tag) {
                return line.fault(format!(
                    "tile {tile} is also in “{}”; a tile has one tag at most",
                    other.keyword()
                ));
            }
        }
        reached = reached.max(last);
    }
    Ok(())
}

fn read_layer<'a>(
    map: &Map,
    head: Line,
    lines: &mut Lines<'a, impl Iterator<Item = Line<'a>>>,
) -> Result<Layer> {
    let name = head.argument();
    if name.is_empty() || !name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_')) {
        return head.fault(format!("“{}”: a layer's name is lowercase letters, digits and _", excerpt(name)));
    } else if map.layers.iter().any(|layer| layer.name == name) {
        return head.fault(format!("there is already a layer named “{}”", excerpt(name)));
    } else if map.layers.len() == MOST_LAYERS {
        return head.fault(format!("a map has at most {MOST_LAYERS} layers"));
    }
    let mut tiles = Vec::new();
    while let Some(line) = lines.next_if(|line| !line.opens_section()) {
        if KEYWORDS.contains(&line.keyword()) {
            return line.fault(format!("“{}” comes before the first layer", line.keyword()));
        } else if tiles.len() == map.columns * map.rows {
            return line.fault(format!("layer “{}” already has its {} rows", excerpt(name), map.rows));
        }
        let words = line.text().split_whitespace();
        for (index, word) in words.clone().take(map.columns).enumerate() {
            tiles.push(read_tile(word, map.tags.len()).or_else(|cause| line.fault_at(index, cause))?);
        }
        let count = words.count();
        if count != map.columns {
            return line.fault_at(
                count.min(map.columns),
                format!("this row has {count} tiles, not {}", map.columns),
            );
        }
    }
    match tiles.len() / map.columns {
        rows if rows < map.rows => {
            head.fault(format!("layer “{}” has {rows} rows, not {}", excerpt(name), map.rows))
        }
        _ => Ok(Layer { name: name.into(), tiles }),
    }
}

fn read_tile(word: &str, tiles: usize) -> std::result::Result<Placed, String> {
    let (digits, letters) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
    match (number(digits), Mirror::ALL.iter().find(|(_, name)| *name == letters)) {
        (Some(tile), Some(_)) if tile > tiles => {
            Err(format!("“{}”: the sheet has only {tiles} tiles", excerpt(word)))
        }
        (Some(tile), Some(&(mirror, _))) => Ok(Placed { tile, mirror }),
        _ => Err(format!("“{}”: a tile number, 0 for none, with h, v or hv for a mirror", excerpt(word))),
    }
}

fn read_collision<'a>(map: &mut Map, head: Line, lines: impl Iterator<Item = Line<'a>>) -> Result<()> {
    let lines: Vec<Line> = lines.filter(|line| !line.whole.trim().is_empty()).collect();
    if let Some(line) = lines.iter().find(|line| line.opens_section()) {
        return line.fault("the collision comes once, after the last layer");
    }
    let cells_a_tile = map.side / CELL;
    let cells_a_sign = match lines.len() {
        count if count == map.rows * cells_a_tile => 1,
        count if count == map.rows => cells_a_tile,
        count => {
            let tiles = map.rows;
            let cells = map.rows * cells_a_tile;
            let by_cell =
                if cells == tiles { String::new() } else { format!(", or {cells} (one for each cell of 8)") };
            return head
                .fault(format!("the collision has {count} lines, not {tiles} (one for each tile){by_cell}"));
        }
    };
    let signs = map.columns * cells_a_tile / cells_a_sign;
    for line in lines {
        let mut row = Vec::new();
        for (index, sign) in line.whole.trim().chars().take(signs + 1).enumerate() {
            let Some(collision) = Collision::from_sign(sign) else {
                return line.fault_at(
                    index,
                    format!("“{sign}”: a collision sign is # = H . or a to o, with no spaces"),
                );
            };
            row.extend(std::iter::repeat_n(collision, cells_a_sign));
        }
        let count = line.whole.trim().chars().count();
        if count != signs {
            return line.fault_at(count.min(signs), format!("this line has {count} signs, not {signs}"));
        }
        map.collision.extend(row.repeat(cells_a_sign));
    }
    map.collision_from = if cells_a_sign == 1 { "by cell" } else { "by tile" };
    Ok(())
}

fn derive_collision(map: &mut Map) {
    let (width, height) = map.size();
    let strongest = |x, y| (0..map.layers.len()).filter_map(|layer| map.tag_at(layer, x, y)).max();
    let corners = (0..height).step_by(CELL).flat_map(|y| (0..width).step_by(CELL).map(move |x| (x, y)));
    map.collision = corners.map(|(x, y)| strongest(x, y).map_or(Collision::FREE, Tag::collision)).collect();
    map.collision_from = "from the tiles' tags";
}
