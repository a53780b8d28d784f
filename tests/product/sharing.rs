//! A song as one thing to send: a link, a zip, or a saved page.

use crate::support::Folder;

const SONG: &str = "bars = 1\ngrid = '`4|7.7.|'\n[samples]\n7 = 'kit/hit.dmc'\n";

fn with_sample(within: &str) -> Folder {
    let folder = Folder::new();
    folder.write(&format!("{within}song.toml"), SONG);
    folder.write(&format!("{within}kit/hit.dmc"), [0x0F; 257]);
    folder
}

fn sound_of(folder: &Folder, song: &str) -> Vec<u8> {
    folder.chipgrid(&format!("render {song} -o out.wav")).succeeds();
    folder.read("out.wav")
}

#[test]
fn a_zip_of_a_songs_folder_plays_as_the_folder_does() {
    let folder = with_sample("tune/");
    folder.write("__MACOSX/._song.toml", [0, 5, 22, 7]);
    folder.write("tune/old/draft.toml", "grid = ''");
    folder.tool("zip", "-r tune.zip __MACOSX tune");
    assert_eq!(sound_of(&folder, "tune.zip"), sound_of(&folder, "tune/song.toml"));
}

#[test]
fn a_zip_that_is_no_song_is_refused_with_the_cause() {
    let folder = with_sample("");
    folder.tool("zip", "-r samples.zip kit");
    folder.chipgrid("check samples.zip").is_refused(&["samples.zip", "no .toml song"]);
    folder.write("cut.zip", &folder.read("samples.zip")[..40]);
    folder.chipgrid("check cut.zip").is_refused(&["cut.zip", "cannot unpack"]);
    folder.write("kit/zeros", vec![0; 73 << 20]);
    folder.tool("zip", "-1r large.zip kit song.toml");
    folder.chipgrid("check large.zip").is_refused(&["large.zip", "limit of 72 MB"]);
    folder.write("page.html", "<p>Hello");
    folder.chipgrid("check page.html").is_refused(&["page.html", "holds no song"]);
}

#[test]
fn a_link_opens_whatever_a_chat_puts_after_it_but_not_with_a_character_missing() {
    let folder = with_sample("");
    let link = folder.chipgrid("share song.toml --base https://example.org/").succeeds().stdout;
    let link = link.trim();
    let expected = sound_of(&folder, "song.toml");
    for after in [".", "!?", ");", "_", "__", "---", "*", "\"", "…", "”", "。", "%29", "||", "&utm=1"] {
        assert_eq!(sound_of(&folder, &format!("{link}{after}")), expected, "{after}");
    }
    folder.chipgrid(&format!("check {}", &link[..link.len() - 1])).is_refused(&["cut short"]);
}
