//! The picture operators, pixel by pixel.

use crate::support::*;

#[track_caller]
fn assert_draws(grid: &str, boxes: &[[usize; 5]]) {
    draw("", grid, 1).assert_is(&screen_with(boxes));
}

#[test]
fn nothing_is_drawn_without_a_bang() {
    assert_draws(r#"[002 /0025 (552 O002 "002.A" $0011 .2"#, &[]);
}

#[test]
fn video_keeps_what_an_empty_input_does_not_set() {
    assert_eq!(draw("", "V12 V.3", 1).at(80, 60), PALETTES[1][3]);
    assert_eq!(draw("", "V12 V7", 1).at(80, 60), PALETTES[3][2]);
    assert_eq!(draw("", "? V12", 1).at(80, 60), NES[0]);
}

#[test]
fn a_box_is_measured_in_blocks_and_cut_at_the_edges() {
    assert_draws("*[12", &[[5, 10, 5, 5, 1]]);
    assert_draws("*[12345", &[[5, 10, 20, 25, 3]]);
    assert_draws("*[um2zz", &[[150, 110, 10, 10, 2]]);
    assert_draws("*[xp2", &[[5, 5, 5, 5, 2]]);
    assert_draws("*[00205 *[00250", &[]);
}

#[test]
fn colour_0_hides_the_background_and_a_dash_uncovers_it() {
    assert_draws("V02 *[00031 *[10-", &[[0, 0, 160, 120, 2], [0, 0, 5, 5, 0], [10, 0, 5, 5, 0]]);
    assert_draws("*[003110 *[004114 *[00-", &[[0, 0, 5, 5, 3]]);
}

#[test]
fn layers_keep_what_was_drawn() {
    draw("", "D1C .[.02", 3).assert_is(&screen_with(&[[0, 0, 15, 5, 2]]));
}

#[test]
fn a_line_joins_block_centres() {
    assert_draws("*/12352", &[[7, 12, 21, 1, 3]]);
    assert_draws("*/14310", &[[7, 2, 1, 21, 3]]);
    assert_draws("*/33233", &[[17, 17, 1, 1, 2]]);
    assert_eq!(draw("", "*/00244", 1).places(NES[2]), (2..=22).map(|at| (at, at)).collect::<Vec<_>>());
    assert_eq!(draw("", "*/v0209", 1).places(NES[2]).len(), 156);
}

#[test]
fn a_ring_is_round_hollow_and_cut_at_the_edges() {
    for (grid, centre, bounds) in
        [("*(gc24", (82.0, 62.0), [62, 42, 41, 41]), ("*(0024", (2.0, 2.0), [0, 0, 23, 23])]
    {
        let picture = draw("", grid, 1);
        assert_eq!(picture.bounds(NES[2]), Some(bounds));
        for (x, y) in picture.places(NES[2]) {
            assert_near((x as f64 - centre.0).hypot(y as f64 - centre.1), 20.0, 0.75, "radius");
        }
    }
}

#[test]
fn a_sprite_is_doubled_and_flips_both_ways() {
    let settings = format!("[sprites]\na = '''\n##......\n{}'''", "........\n".repeat(7));
    for (flip, x, y) in [(0, 5, 10), (1, 17, 10), (2, 5, 24), (3, 17, 24), (5, 17, 10)] {
        draw(&settings, &format!("*O123a{flip}"), 1).assert_is(&screen_with(&[[x, y, 4, 2, 3]]));
    }
}

#[test]
fn the_36_built_in_sprites_all_differ() {
    let sprites = DIGITS.chars().map(|sprite| draw("", &format!("*O001{sprite}"), 1).places(NES[1]));
    let sprites: std::collections::HashSet<_> = sprites.collect();
    assert_eq!(sprites.len(), 36);
    assert!(
        sprites.iter().all(|places| !places.is_empty() && places.iter().all(|(x, y)| *x < 16 && *y < 16))
    );
}

#[test]
fn text_takes_8_pixels_a_letter_and_a_dot_is_a_space() {
    let letter = draw("", r#"*"122.H""#, 1).places(NES[2]);
    assert!(letter.len() > 10 && letter.iter().all(|(x, y)| (5..13).contains(x) && (10..18).contains(y)));
    let moved: Vec<_> = letter.iter().map(|(x, y)| (x + 16, *y)).collect();
    assert_eq!(draw("", r#"*"122...H"x"#, 1).places(NES[2]), moved);
}

#[test]
fn french_accents_have_their_own_letters() {
    let letters = "eéèêëaàâcçuùûiîïoôÉEœ?".chars().map(|letter| draw("", &format!("*\"001.{letter}\""), 1));
    let shapes: std::collections::HashSet<_> = letters.map(|picture| picture.places(NES[1])).collect();
    assert_eq!(shapes.len(), 22);
}

#[test]
fn text_and_pixels_hold_their_cells() {
    assert_becomes("", r#""001.1A2"1A2"#, 1, r#""001.1A2"1A2 ..........3"#);
    assert_becomes("", "$0031 .1A2", 1, "$0031 .1A2");
}

#[test]
fn pixels_draws_each_value_as_2_by_2() {
    assert_draws("*$1232 ..2.34 ..-Hé", &[[5, 10, 2, 2, 2], [9, 10, 2, 2, 3], [7, 12, 2, 2, 1]]);
}

#[test]
fn a_layer_is_cleared_alone() {
    assert_draws("*[002 *[103110 *|", &[[5, 0, 5, 5, 3]]);
    assert_draws("*[002 *[103110 *|0c", &[[0, 0, 5, 5, 2]]);
}

#[test]
fn a_layer_scrolls_and_wraps() {
    assert_draws("*[002 *|1e", &[[5, 0, 5, 5, 2]]);
    assert_draws("*[002 *|1s3", &[[0, 3, 5, 5, 2]]);
    assert_draws("*[002 *|1w2", &[[158, 0, 2, 5, 2], [0, 0, 3, 5, 2]]);
    assert_draws("*[002 *|1n", &[[0, 115, 5, 5, 2]]);
}

#[test]
fn a_layer_dissolves_by_sixteenths() {
    for amount in [0, 4, 8, 16] {
        let left = draw("", &format!("*[002wo *|1f{}", digit(amount)), 1).places(NES[2]).len();
        assert_near(left as f64 / 19_200.0, 1.0 - amount as f64 / 16.0, 0.01, amount);
    }
}

#[test]
fn a_layer_that_keeps_dissolving_ends_up_clear() {
    draw("", "*[002wo D1 .|1f4", 48).assert_is(&screen_with(&[]));
}

#[test]
fn a_scrolling_layer_dissolves_as_soon_as_a_still_one() {
    for heading in ['n', 'e', 's', 'w'] {
        for pixels in 1..=5 {
            for (amount, ticks) in [(8, 2), (4, 4), (1, 16)] {
                let grid = format!("*[002wo D1 .|1f{amount} D1 .|1{heading}{pixels}");
                assert!(draw("", &grid, ticks).places(NES[2]).is_empty(), "{grid}");
            }
        }
    }
}
