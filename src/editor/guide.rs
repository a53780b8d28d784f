//! The guide to operators and keys.

use super::editing::places;
use super::{Code, Editor, Focus, Key, actions, stepped};
use crate::command::VOCABULARY;
use crate::error::Result;
use crate::eval::{GridAnalysis, Operator, Role};
use crate::grid::{Grid, Place};
use crate::view::{Area, Canvas, GridView, cells, wrap};

pub struct Guide {
    shows_keys: bool,
    chosen: usize,
}

enum Entry {
    Heading(&'static str),
    Operator(&'static Operator),
    /// Its keys, what to type at the prompt, and what it does.
    Action(String, &'static str, &'static str),
}

impl Guide {
    /// Opens at the operator under the cursor, or the one that reads it.
    pub fn new(editor: &Editor) -> Self {
        let analysis = editor.analysis();
        let operator = analysis
            .operator(editor.cursor)
            .or(analysis.reader(editor.cursor).map(|reading| reading.operator));
        let mut guide = Self { shows_keys: false, chosen: 1 };
        operator
            .filter(|operator| operator.glyph != '#')
            .inspect(|operator| guide.jump_to(operator.glyph, &editor.entries(false)));
        guide
    }

    fn jump_to(&mut self, glyph: char, entries: &[Entry]) {
        let is_it = |entry: &Entry| matches!(entry, Entry::Operator(operator) if operator.glyph.eq_ignore_ascii_case(&glyph));
        self.chosen = entries.iter().position(is_it).unwrap_or(self.chosen);
    }

    /// The first entry that a list of this many lines shows.
    fn first_shown(&self, lines: usize, entries: usize) -> usize {
        self.chosen.saturating_sub(lines / 2).min(entries.saturating_sub(lines))
    }
}

impl Editor {
    fn entries(&self, shows_keys: bool) -> Vec<Entry> {
        let headed = |heading, entries: Vec<Entry>| std::iter::once(Entry::Heading(heading)).chain(entries);
        if !shows_keys {
            let families = self.document().song.dialect.families().iter();
            return families
                .flat_map(|family| {
                    headed(family.name, family.operators.iter().map(Entry::Operator).collect())
                })
                .collect();
        }
        let entry = |action: &actions::Action| {
            Entry::Action(self.preferences.bindings.keys_for(action.name()), action.usage, action.summary)
        };
        let groups = actions::GROUPS
            .into_iter()
            .flat_map(|(name, actions)| headed(name, actions.iter().map(entry).collect()));
        let commands =
            VOCABULARY.iter().map(|word| Entry::Action(String::new(), word.example, word.summary)).collect();
        groups.chain(headed("Musical commands; @beat or @bar at the end waits", commands)).collect()
    }

    pub(super) fn move_in_guide(&mut self, step: i32) {
        let Focus::Guide(Guide { shows_keys, chosen }) = self.focus else { return };
        let entries = self.entries(shows_keys);
        let mut chosen = stepped(chosen, step, entries.len());
        if matches!(entries[chosen], Entry::Heading(_)) {
            chosen = if step < 0 && chosen > 0 { chosen - 1 } else { chosen + 1 };
        }
        self.focus = Focus::Guide(Guide { shows_keys, chosen });
    }

    pub(super) fn click_guide(&mut self, point: (usize, usize)) {
        let (Focus::Guide(guide), line) = (&self.focus, self.layout().font.height) else { return };
        let list = self.guide_areas(guide).0;
        if let Some((_, y)) = list.locate(point) {
            let first = guide.first_shown(list.height / line, self.entries(guide.shows_keys).len());
            self.move_in_guide((first + y / line) as i32 - guide.chosen as i32);
        }
    }

    pub(super) fn guide_key(&mut self, key: Key) -> Result<bool> {
        let Focus::Guide(Guide { shows_keys, chosen }) = self.focus else { return Ok(false) };
        let entries = self.entries(shows_keys);
        match (key.code, key.typed(), &mut self.focus) {
            (Code::Up | Code::Down, ..) => self.move_in_guide(if key.code == Code::Up { -1 } else { 1 }),
            (Code::PageUp | Code::PageDown, ..) => {
                self.move_in_guide(if key.code == Code::PageUp { -12 } else { 12 })
            }
            (Code::Tab | Code::Left | Code::Right, ..) => {
                self.focus = Focus::Guide(Guide { shows_keys: !shows_keys, chosen: 1 })
            }
            (Code::Enter, ..) => match entries.get(chosen) {
                Some(Entry::Operator(operator)) => self.insert_example(operator)?,
                Some(Entry::Action(_, usage, _)) => {
                    self.open_prompt(usage.split_inclusive(' ').next().unwrap_or_default())?
                }
                _ => {}
            },
            (_, Some(glyph), Focus::Guide(guide)) if glyph != ' ' => guide.jump_to(glyph, &entries),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// At the cursor if there is room, or else at the first free place below it, so that nothing is overwritten.
    fn insert_example(&mut self, operator: &Operator) -> Result<()> {
        let example = Grid::parse(operator.example, 1)?.0;
        let analysis = self.analysis();
        let is_free = |place: Place| {
            analysis.role(place) == Role::Loose && analysis.grid().get(place) == crate::grid::cell::EMPTY
        };
        let has_room = |corner: &Place| {
            let around = Area::new(
                corner.x.saturating_sub(1),
                corner.y.saturating_sub(1),
                example.width() + 10,
                example.height() + 3,
            );
            places(around).all(is_free)
        };
        let corner =
            (self.cursor.y..).map(|y| Place::new(self.cursor.x, y)).find(has_room).unwrap_or(self.cursor);
        self.focus = Focus::Grid;
        self.put_block(&example, corner)?;
        self.anchor = self.cursor;
        Ok(())
    }

    /// The list, and the chosen entry's page.
    fn guide_areas(&self, guide: &Guide) -> (Area, Area) {
        let layout = self.layout();
        let mut area = layout.grid_view.area.inset(layout.font.width);
        area.cut_top(2 * layout.font.height);
        if guide.shows_keys {
            let page = area.cut_bottom(3 * layout.font.height);
            area.cut_bottom(layout.font.height / 2);
            (area, page)
        } else {
            (area.cut_left(20 * layout.font.width), area.inset(layout.font.width))
        }
    }

    pub(super) fn draw_guide(&self, canvas: &mut Canvas, guide: &Guide) {
        let layout = self.layout();
        let theme = self.preferences.theme.colours();
        let entries = self.entries(guide.shows_keys);
        let font = layout.font;
        let (mut list, mut page) = self.guide_areas(guide);
        canvas.fill(layout.grid_view.area, theme.panel);
        let mut tabs = layout.grid_view.area.inset(font.width).cut_top(font.height);
        for (name, is_shown) in [("Operators   ", !guide.shows_keys), ("Keys and commands", guide.shows_keys)]
        {
            canvas.write(font, &mut tabs, name, if is_shown { theme.cursor } else { theme.quiet });
        }
        for (index, entry) in
            entries.iter().enumerate().skip(guide.first_shown(list.height / font.height, entries.len()))
        {
            let mut line = list.cut_top(font.height);
            if index == guide.chosen {
                canvas.fill(line, theme.selection);
            }
            let (first, colour, second) = match entry {
                Entry::Heading(name) => (name.to_string(), theme.quiet, ""),
                Entry::Operator(operator) => (
                    format!(" {} ", operator.glyph),
                    cells::operator_colour(self.analysis(), operator, theme),
                    operator.name,
                ),
                Entry::Action(keys, usage, _) => (format!(" {keys:<30}"), theme.logic, *usage),
            };
            canvas.write(font, &mut line, &first, colour);
            canvas.write(font, &mut line, second, theme.text);
        }
        let mut paragraph = |page: &mut Area, text: &str, colour| {
            wrap(text, page.width / font.width)
                .iter()
                .for_each(|line| canvas.write(font, &mut page.cut_top(font.height), line, colour));
            page.cut_top(font.height);
        };
        match entries.get(guide.chosen) {
            Some(Entry::Action(_, _, summary)) => paragraph(&mut page, summary, theme.text),
            Some(Entry::Operator(operator)) => {
                paragraph(&mut page, &operator.form(), theme.sound);
                paragraph(&mut page, operator.summary, theme.text);
                let when = if operator.behaviour == crate::eval::Behaviour::Awaits {
                    "It acts when a bang, *, is next to it. "
                } else {
                    ""
                };
                paragraph(
                    &mut page,
                    &format!("{when}(8) is the default for empty and for 0; [8] for empty alone."),
                    theme.quiet,
                );
                let song = &self.document().song;
                let example = Grid::parse(operator.example, 1).unwrap_or_default().0;
                let example = example.resized(example.width() + 1, example.height() + 1);
                let analysis = GridAnalysis::new(&example, song.dialect, None, &song.kit, &song.art);
                GridView { area: page, first: Place::default(), ..layout.grid_view }.paint(
                    canvas,
                    &analysis,
                    &[],
                    theme,
                );
            }
            _ => {}
        }
    }
}
