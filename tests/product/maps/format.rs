//! Each rule and each refusal of the format.

use super::*;

fn plain() -> Map {
    Map::usual().layer("fond", &["1 2h", "3v 4"])
}

fn check(folder: &Folder) -> Outcome {
    folder.chipgrid("map check map.txt")
}

#[test]
fn tiles_count_from_1_in_reading_order_at_every_side() {
    for (side, columns, rows) in [(8, 80, 60), (16, 40, 30), (24, 27, 20), (32, 64, 32)] {
        let tiles = sheet(side);
        let pixel = |x: usize, y: usize| if x.max(y) < 2 * side { tiles.at(x, y) } else { HOLE };
        let folder = Map::new(side, columns, rows).layer("a", &["1 2", "3 4"]).save();
        drawn(&folder, "map.txt").assert_is(&Picture::from_fn(columns * side, rows * side, pixel));
    }
}

#[test]
fn h_v_and_hv_mirror_a_tile() {
    let picture = drawn(&Map::usual().layer("a", &["2 2h 2v 2hv"]).save(), "map.txt");
    assert_eq!(picture.places(NES[8]), [(0, 0), (31, 0), (32, 15), (63, 15)]);
}

#[test]
fn the_first_of_eight_layers_is_at_the_bottom_and_shows_through_holes() {
    let map = (0..6).fold(Map::usual().layer("fond", &["2h 2"]), |map, n| map.layer(&format!("n_{n}"), &[]));
    let map = map.layer("devant", &["3"]);
    let picture = drawn(&map.save(), "map.txt");
    assert_eq!([picture.at(5, 5), picture.at(1, 0), picture.at(20, 5)], [NES[3], NES[2], NES[2]]);
    check(&map.layer("ninth", &[]).save()).is_refused(&["line 253", "8 layers"]);
}

#[test]
fn a_map_reads_the_same_however_it_is_laid_out() {
    let tidy = Map::usual().line("solides 1").layer("fond", &["1 2h", "3v 4"]).collision(1, &["#=H"]);
    let expected = drawn(&tidy.save(), "map.txt");
    let (top, signs) = tidy.text.split_once("collision").unwrap();
    for text in [
        format!("\u{feff}{}", tidy.text.replace('\n', "\r\n")),
        tidy.text.replace(' ', "\t"),
        tidy.text.replace(' ', "   ").replace('\n', "  \n\n"),
        tidy.text.replace("tuile 16\n", "").replace("solides 1\n", "solides 1\ntuile 16\n"),
        format!("{}collision # facultatif{signs}", top.replace('\n', " # une forêt\n# 1 2 3\n")),
        tidy.text.trim_end().into(),
    ] {
        let folder = Map { text, ..tidy.clone() }.save();
        drawn(&folder, "map.txt").assert_is(&expected);
        assert!(collision(&folder)[1].starts_with("##==HH."));
    }
}

#[test]
fn collision_is_by_tile_or_by_cell_as_its_number_of_lines_says() {
    let by_tile = collision(&plain().collision(1, &["#=", ".H"]).save());
    assert_eq!(
        by_tile[..5].iter().map(|line| &line[..5]).collect::<Vec<_>>(),
        ["##==.", "##==.", "..HH.", "..HH.", "....."]
    );
    let by_cell = collision(&plain().collision(2, &["#=H.abcdefghijklmno"]).save());
    assert_eq!((&by_cell[0][..20], &by_cell[1][..3], by_cell.len()), ("#=H.=bcdefghijklmn#.", "...", 60));
}

#[test]
fn without_a_collision_section_solid_beats_ladder_beats_platform_on_any_layer() {
    let tagged = Map::new(8, 80, 60).line("plateformes 3").line("solides 1-1").line("grimpables 2");
    let map = tagged.layer("a", &["1 2 3 4 0 2 3 1h"]).layer("b", &["2 3 4 0 3 1 2v 4"]);
    assert!(collision(&map.save())[0].starts_with("#H=.=#H#."));
    assert!(collision(&map.collision(1, &["..H"]).save())[0].starts_with("..H......"));
}

#[test]
fn a_map_is_from_80_by_60_to_256_by_128_cells() {
    for (side, columns, rows) in
        [(8, 79, 60), (8, 80, 59), (8, 257, 128), (8, 256, 129), (24, 26, 20), (32, 65, 32)]
    {
        check(&Map::new(side, columns, rows).layer("a", &[]).save()).is_refused(&[
            "line 3",
            "80 × 60",
            "256 × 128",
        ]);
    }
    assert_mentions(&check(&Map::new(8, 256, 128).layer("a", &[]).save()).succeeds().stdout, &["256 × 128"]);
}

#[test]
fn a_bad_tile_gets_the_message_that_the_format_quotes() {
    let map = Map::usual().layer("a", &[]).layer("b", &["", "", "", "", "1 0 0 3z"]);
    let message = "line 41, column 4: “3z”: a tile number, 0 for none, with h, v or hv for a mirror";
    check(&map.save()).is_refused(&["map.txt", message]);
}

#[test]
fn each_mistake_is_refused_with_its_line_and_a_cell_with_its_column() {
    let header = |line: &str| plain().replace("calque", &format!("{line}\ncalque"));
    for (map, phrases) in [
        (plain().replace("grille 1", "grille 2"), ["line 1:", "papydeck grille 1"]),
        (plain().replace("tuile 16", "tuile 12"), ["line 2:", "8, 16, 24 or 32"]),
        (plain().replace("tuile 16\n", ""), ["line 4:", "tuile"]),
        (plain().replace("taille 40 30", "taille 40"), ["line 3:", "two numbers"]),
        (plain().replace("taille 40 30", "taille 4294967295 4294967295"), ["line 3:", "256 × 128"]),
        (plain().replace("sheet_16", "sheet_8"), ["line 4:", "_16.png"]),
        (plain().replace("sheet_16", "lost_16"), ["line 4:", "lost_16.png"]),
        (header("tuile 16"), ["line 5:", "already"]),
        (header("solide 1"), ["line 5:", "solides"]),
        (header("#note"), ["line 5:", "#note"]),
        (header("solides 3-1"), ["line 5:", "3-1"]),
        (header("solides 0"), ["line 5:", "from 1"]),
        (header("solides 2-5"), ["line 5:", "4 tiles"]),
        (header("solides 1-3\ngrimpables 3"), ["line 6:", "tile 3"]),
        (Map::usual(), ["line 4:", "layer"]),
        (plain().replace("fond", "Fond"), ["line 5:", "lowercase"]),
        (plain().replace("3v 4", "3vh 4"), ["line 7, column 1:", "3vh"]),
        (plain().replace("3v 4", "3v 5"), ["line 7, column 2:", "4 tiles"]),
        (plain().replace("3v 4", "3v -1"), ["line 7, column 2:", "-1"]),
        (plain().replace("3v 4", "3v"), ["line 7, column 40:", "39"]),
        (plain().replace("3v 4", "3v 4 4"), ["line 7, column 41:", "41"]),
        (plain().replace("3v 4", "# 4"), ["line 5:", "29 rows"]),
        (plain().line(&"0 ".repeat(40)), ["line 36:", "30 rows"]),
        (plain().line("solides 1"), ["line 36:", "before the first layer"]),
        (plain().layer("fond", &[]), ["line 36:", "fond"]),
        (plain().collision(1, &["..p"]), ["line 37, column 3:", "p"]),
        (plain().collision(1, &["# #"]), ["line 37, column 2:", "spaces"]),
        (plain().collision(1, &[&".".repeat(41)]), ["line 37, column 41:", "40"]),
        (plain().collision(1, &[]).line("."), ["line 36:", "31 lines"]),
        (plain().collision(1, &[]).layer("late", &[]), ["line 67:", "last layer"]),
    ] {
        let outcome = check(&map.save());
        outcome.is_refused(&phrases);
        outcome.is_refused(&["map.txt"]);
    }
}

#[test]
fn the_budget_is_704_base_tiles_with_mirrors_merged() {
    // The lower half mirrors the upper, where each base tile has a colour of its own at one corner.
    let with_base_tiles = |count: usize| {
        let pixel = |x: usize, y: usize| match (x % 8, y.min(383 - y) % 8) {
            (0, 0) => (x / 8 + y.min(383 - y) / 8 * 32).min(count - 1) as u32,
            _ => NES[1],
        };
        check(&plain().save_with(&Picture::from_fn(256, 384, pixel)))
    };
    assert_mentions(&with_base_tiles(704).succeeds().stdout, &["704 of 704"]);
    with_base_tiles(705).is_refused(&["705", "704"]);
}

#[test]
fn any_ordinary_png_is_a_sheet() {
    let grey = Picture::from_fn(32, 32, |x, y| if (x + 2 * y) % 5 == 0 { 0xFFFFFF } else { 0 });
    for (source, kinds) in [
        (sheet(16), &["-flags +ildct", "-vf split[a][b];[a]palettegen[p];[b][p]paletteuse"][..]),
        (grey, &["-pix_fmt rgb24", "-pix_fmt gray", "-pix_fmt ya8", "-pix_fmt monob"]),
    ] {
        let folder = plain().save_with(&source);
        let expected = drawn(&folder, "map.txt");
        folder.write("source.png", source.png());
        for kind in kinds {
            folder.tool("ffmpeg", &format!("-y -i source.png {kind} sheet_16.png"));
            assert!(drawn(&folder, "map.txt") == expected, "{kind}");
        }
    }
}

#[test]
fn a_sheet_may_have_16_bits_a_channel() {
    let folder = plain().save();
    for (kind, channels, colour) in [
        (png::ColorType::Grayscale, &[0x7C][..], 0x7C7C7C),
        (png::ColorType::Rgba, &[0x12, 0x34, 0x56, 0xFF], 0x123456),
    ] {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 32, 32);
        encoder.set_color(kind);
        encoder.set_depth(png::BitDepth::Sixteen);
        let pixel: Vec<u8> = channels.iter().flat_map(|byte| [*byte; 2]).collect();
        encoder.write_header().unwrap().write_image_data(&pixel.repeat(32 * 32)).unwrap();
        folder.write("sheet_16.png", file);
        assert_eq!(drawn(&folder, "map.txt").bounds(colour), Some([0, 0, 32, 32]));
    }
}

#[test]
fn a_sheet_that_is_broken_uneven_or_huge_is_refused() {
    let mut huge = Vec::new();
    let mut writer = png::Encoder::new(&mut huge, 60_000, 60_000).write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
    drop(writer);
    let folder = plain().save();
    for (file, cause) in [
        (b"not a picture".to_vec(), "PNG"),
        (sheet(16).png()[..90].to_vec(), "PNG"),
        (sheet(12).png(), "24 × 24"),
        (huge, "60000 × 60000"),
    ] {
        folder.write("sheet_16.png", file);
        check(&folder).is_refused(&["line 4", "sheet_16.png", cause]);
    }
}

#[test]
fn check_summarises_and_render_can_mark_the_collision() {
    let folder = plain().layer("devant", &[]).collision(1, &["", "", "", "..#"]).save();
    assert_mentions(&check(&folder).succeeds().stdout, &["40 × 30", "fond", "devant", "4 solid"]);
    let bare = drawn(&folder, "map.txt");
    let marked = drawn(&folder, "map.txt --collision");
    let changes = Picture::from_fn(640, 480, |x, y| (bare.at(x, y) != marked.at(x, y)).into());
    assert_eq!(changes.bounds(1), Some([32, 48, 16, 16]));
}
