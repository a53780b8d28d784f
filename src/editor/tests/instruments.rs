use super::*;

const OWN: &str = "[instruments.1]\nname = 'say \"hi\"'\nvolume = '9 | 5 4 / 1'\nrate = 60";

fn instrument(app: &Harness, slot: u8) -> crate::sound::Instrument {
    app.editor.workspace.model.document().song.kit.playable(slot).clone()
}

#[test]
fn an_instrument_is_copied_as_text_and_pasted_whole_over_another() {
    let mut app = Harness::with("", OWN);
    app.prompt("instrument").keys("{ctrl+c}");
    let table: toml::Table = app.clipboard.parse().unwrap();
    assert_eq!(table, OWN.parse().unwrap());
    app.keys("{pagedown}{ctrl+v}");
    assert_eq!(instrument(&app, 2), instrument(&app, 1));
    app.keys("{ctrl+z}");
    assert_eq!(instrument(&app, 2).name, "lead");
}

#[test]
fn text_that_is_no_instrument_changes_nothing() {
    let mut app = Harness::with("", OWN);
    let before = app.text();
    for text in ["", "*P14C4", "volume = '99'", "volume = '1'\n[instruments.3]\nvolume = '2'"] {
        app.clipboard = text.into();
        app.keys("{escape}").prompt("instrument").keys("{ctrl+v}");
        assert!(app.message().contains("does not hold one instrument"), "{text}: {}", app.message());
        assert_eq!(app.text(), before);
    }
}

#[test]
fn the_panel_switches_the_rate_and_keeps_it_through_an_edit() {
    let mut app = Harness::with("", "");
    app.prompt("instrument").keys("r{down}");
    assert_eq!(instrument(&app, 1).steps_a_second, 60);
    assert!(!app.keys("r").text().contains("rate"));
}

#[test]
fn an_instrument_is_borrowed_from_another_song() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("other song.toml");
    std::fs::write(&path, format!("grid = ''\n{OWN}")).unwrap();
    let mut app = Harness::with("", "");
    app.prompt(&format!("borrow 1:z {}", path.display()));
    assert_eq!(instrument(&app, 35), instrument(&Harness::with("", OWN), 1));
    assert!(app.prompt(&format!("borrow y {}", path.display())).message().contains("has no instrument y"));
}
