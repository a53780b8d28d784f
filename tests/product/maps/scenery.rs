//! Maps and sheets in a song.

use super::*;

const MAPS: &str = "[maps]\nm = 'map.txt'";

fn world() -> Folder {
    let map = Map::usual().layer("fond", &["1 2h 0 3v", "4hv 0 2"]).layer("devant", &["0 3", "0 0 4h"]);
    map.collision(2, &["#=He"]).save()
}

fn look(folder: &Folder, grid: &str, ticks: usize) -> Picture {
    folder.write_song(MAPS, grid);
    folder.look(ticks)
}

/// A window on a picture that repeats for ever, with black behind it.
fn view(picture: &Picture, left: usize, top: usize) -> Picture {
    let pixel = |x, y| picture.at((left + x) % picture.width, (top + y) % picture.height);
    Picture::from_fn(160, 120, |x, y| if pixel(x, y) == HOLE { 0 } else { pixel(x, y) })
}

#[test]
fn the_camera_starts_where_it_is_told_and_wraps() {
    let folder = world();
    let whole = drawn(&folder, "map.txt");
    for (camera, left, top) in [("", 0, 0), ("00305", 3, 5), ("0h1cz", 613, 467)] {
        look(&folder, &format!("*{{m.....{camera}"), 1).assert_is(&view(&whole, left, top));
    }
}

#[test]
fn the_camera_travels_at_its_speed_and_rate_in_each_direction() {
    let folder = world();
    let whole = drawn(&folder, "map.txt");
    for (motion, left, top) in [("3", 12, 0), ("12e", 2, 0), ("2.w", 632, 0), ("1.s", 0, 4), ("5.n", 0, 460)]
    {
        look(&folder, &format!("D1 .{{m..{motion}"), 5).assert_is(&view(&whole, left, top));
    }
}

#[test]
fn the_camera_reaches_the_far_corner_of_the_largest_map() {
    let last_row = format!("{}2", "0 ".repeat(63));
    let folder = Map::new(32, 64, 32).layer("a", &[&[""; 31][..], &[&last_row]].concat()).save();
    assert_eq!(look(&folder, "*{m.....1ggp4", 1).bounds(NES[2]), Some([128, 88, 32, 32]));
}

#[test]
fn one_plane_goes_on_one_layer_and_the_palette_recolours_it() {
    let folder = world();
    let picture = look(&folder, "V3 *{m12 *[009wo", 1);
    assert_eq!(
        [picture.at(5, 5), picture.at(20, 5), picture.at(17, 0)],
        [9, 3, 9].map(|colour| PALETTES[3][colour])
    );
    look(&folder, "*{m5 *{z.2", 1).assert_is(&screen_with(&[]));
}

#[test]
fn a_sheets_colours_become_the_nearest_of_the_palette() {
    let folder = Map::usual().layer("a", &["1"]).save_with(&Picture::from_fn(16, 16, |_, _| 0x10A010));
    look(&folder, "*{m", 1).assert_is(&screen_with(&[[0, 0, 16, 16, 6]]));
}

#[test]
fn the_probe_gives_the_collision_under_a_block_as_the_camera_moves() {
    let folder = world();
    folder.write_song(MAPS, "D1 .{m..8 }m00");
    let probe = |ticks| {
        let grid = folder.chipgrid(&format!("run song.toml --ticks {ticks}")).succeeds().stdout;
        grid.lines().nth(3).unwrap().chars().next().unwrap()
    };
    assert_eq!((1..=5).map(probe).collect::<String>(), "f1h50");
}

#[test]
fn a_sprite_can_be_a_cell_of_a_sheet_in_its_own_colours() {
    let folder = Folder::with_song("[sprites]\na = { sheet = 'cast.png', cell = 3 }", "*O001a");
    folder.write("cast.png", sheet(8).png());
    folder.look(1).assert_is(&screen_with(&[[0, 0, 16, 16, 3], [0, 0, 2, 2, 8], [2, 0, 2, 2, 0]]));
    folder.write_song("[sprites]\na = { sheet = 'cast.png', cell = 5 }", ".");
    folder.chipgrid("check song.toml").is_refused(&["line 5", "1 to 4"]);
}

#[test]
fn a_songs_bad_map_is_refused_with_both_places() {
    let folder = Map::usual().layer("a", &["0 x"]).save();
    folder.write_song(MAPS, ".");
    folder.chipgrid("check song.toml").is_refused(&["song.toml", "line 5", "map.txt", "line 6, column 2"]);
}
