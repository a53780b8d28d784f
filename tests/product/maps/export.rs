//! `map export`.

use super::*;

fn export(folder: &Folder, map: &str, side: usize) -> Outcome {
    folder.chipgrid(&format!("map export {map} --tile {side} -o out"))
}

fn first_row(text: &str) -> Vec<&str> {
    text.lines().skip_while(|line| !line.starts_with("calque")).nth(1).unwrap().split_whitespace().collect()
}

#[test]
fn export_then_read_keeps_picture_and_collision_at_every_side_that_divides() {
    for (seed, side) in (0..).zip([8, 16, 24, 32]) {
        let mut random = fastrand::Rng::with_seed(seed);
        let (columns, rows) = (672 / side, 480 / side);
        let mut map = Map::new(side, columns, rows);
        for name in ["fond", "devant"] {
            let mut tile =
                |_| format!("{}{} ", random.usize(1..=4), random.choice(["", "h", "v", "hv"]).unwrap());
            let starts: Vec<String> = (0..9).map(|row| (0..3 + row).map(&mut tile).collect()).collect();
            map = map.layer(name, &starts.iter().map(String::as_str).collect::<Vec<_>>());
        }
        let mut sign = |_| char::from(*random.choice(b"#=H.bcdefghijklmn").unwrap());
        let signs: Vec<String> = (0..60).map(|_| (0..84).map(&mut sign).collect()).collect();
        let map = map.collision(side / 8, &signs.iter().map(String::as_str).collect::<Vec<_>>());
        let pixel = |_, _| random.choice([HOLE, 0x123456, 0xFEDCBA]).unwrap();
        let folder = map.save_with(&Picture::from_fn(2 * side, 2 * side, pixel));
        let expected = drawn(&folder, "map.txt");
        for new_side in [8, 16, 24, 32] {
            export(&folder, "map.txt", new_side).succeeds();
            drawn(&folder, "out/map.txt").assert_is(&expected);
            let text = folder.text("out/map.txt");
            assert_mentions(&text, &[&format!("planche map_{new_side}.png"), "calque fond", "calque devant"]);
            assert_eq!(collision_in(&text), signs, "from {side} to {new_side}");
        }
    }
}

#[test]
fn distinct_blocks_form_the_sheet_and_mirrors_are_reused() {
    let folder = Map::usual().layer("a", &["4 0 4h 2 4v 4hv 2 4"]).save();
    export(&folder, "map.txt", 16).succeeds();
    assert_eq!(folder.names("out"), ["map.txt", "map_16.png"]);
    assert_eq!(
        first_row(&folder.text("out/map.txt"))[..9],
        ["1", "0", "1h", "2", "1v", "1hv", "2", "1", "0"]
    );
}

#[test]
fn tags_carry_over_to_larger_tiles_by_priority() {
    let tagged = Map::new(8, 80, 60).line("solides 1").line("grimpables 2").line("plateformes 3");
    let folder = tagged.layer("a", &["3 2 3 2 3 4 4 4", "1 4"]).save();
    export(&folder, "map.txt", 16).succeeds();
    assert_mentions(&folder.text("out/map.txt"), &["solides 1\n", "grimpables 2\n", "plateformes 3\n"]);
}

#[test]
fn a_size_that_does_not_divide_is_refused_and_nothing_is_written() {
    let folder = Map::usual().layer("a", &["1"]).save();
    export(&folder, "map.txt", 24).is_refused(&["80", "24"]);
    assert_eq!(export(&folder, "map.txt", 12).code, Some(2));
    assert_eq!(folder.names(""), ["map.txt", "sheet_16.png"]);
}

#[test]
fn a_plain_png_becomes_a_map_with_16_tiles_a_row() {
    let folder = Folder::new();
    let picture = Picture::from_fn(640, 480, |x, _| (x / 16 % 20) as u32);
    folder.write("hills.png", picture.png());
    export(&folder, "hills.png", 16).succeeds();
    drawn(&folder, "out/hills.txt").assert_is(&picture);
    let sheet = Picture::read(&folder.path("out/hills_16.png"));
    assert_eq!((sheet.width, sheet.height, sheet.at(0, 16)), (256, 32, 16));
}

#[test]
fn an_empty_map_exports_and_reads_back() {
    let folder = Map::usual().layer("a", &[]).save();
    export(&folder, "map.txt", 8).succeeds();
    assert_eq!(drawn(&folder, "out/map.txt").places(HOLE).len(), 640 * 480);
}

#[test]
fn a_picture_over_the_budget_is_refused_with_its_count() {
    let folder = Folder::new();
    folder.write("photo.png", Picture::from_fn(640, 480, |x, y| (x / 8 + y / 8 * 80) as u32).png());
    export(&folder, "photo.png", 8).is_refused(&["4800", "704"]);
    assert_eq!(folder.names(""), ["photo.png"]);
}

#[test]
fn a_picture_with_spaces_and_a_hash_in_its_name_exports_to_a_map_that_reads_back() {
    let folder = Folder::new();
    folder.write("level # 2.png", Picture::from_fn(640, 480, |_, _| NES[2]).png());
    Outcome::of(folder.command(BINARY, "map export --tile 8 -o out").arg("level # 2.png")).succeeds();
    let text = folder.names("out").into_iter().find(|name| name.ends_with(".txt")).unwrap();
    Outcome::of(folder.command(BINARY, "map check").arg(format!("out/{text}"))).succeeds();
}
