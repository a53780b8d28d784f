//! Characters that are drawn here and not taken from the font, since in a grid the font's look like others: its `Y`
//! is a tall `y`, its `F` is as round as `f`, and its brackets reach the edge of an inverted cell.

/// The box and the stroke of a font's capitals.
#[derive(Clone, Copy)]
struct Capital {
    left: usize,
    width: usize,
    top: usize,
    height: usize,
    stroke: usize,
}

impl Capital {
    fn measure(h: &[u32]) -> Option<Self> {
        let top = h.iter().position(|row| *row != 0)?;
        let left = h[top].trailing_zeros() as usize;
        Some(Self {
            left,
            width: h[top].ilog2() as usize + 1 - left,
            top,
            height: h.iter().rposition(|row| *row != 0)? + 1 - top,
            stroke: (h[top] >> left).trailing_ones() as usize,
        })
    }

    /// One row of a character, counted from the top of the box.
    fn row(self, character: char, y: usize) -> u32 {
        let Self { width, height, stroke, .. } = self;
        let run = |from: usize, length: usize| ((1u32 << length) - 1) << (self.left + from);
        let bar = (width / 5).max(1);
        let is_end = y < bar || y >= height - bar;
        let middle = (height - bar) / 2;
        match character {
            'Y' => {
                let inward = (y * (width - stroke + 1) / height).min((width - stroke) / 2);
                run(inward, stroke) | run(width - stroke - inward, stroke)
            }
            'F' if y < bar => run(0, width),
            'F' if (middle..middle + bar).contains(&y) => run(0, width - width / 4),
            'F' => run(0, stroke),
            '[' | ']' if is_end => run(0, width),
            '[' => run(0, stroke),
            _ => run(width - stroke, stroke),
        }
    }
}

pub const REDRAWN: [char; 4] = ['Y', 'F', '[', ']'];

/// One of `REDRAWN`, to match a font whose `H` has these rows.
pub fn draw(character: char, h: &[u32]) -> Option<Vec<u32>> {
    let mut capital = Capital::measure(h)?;
    if matches!(character, '[' | ']') {
        // Taller and narrower than a capital, or it would look like C.
        let margin = (h.len() / 16).max(1);
        capital.top = margin;
        capital.height = h.len() - 3 * margin;
        capital.left += capital.stroke / 2;
        capital.width -= capital.stroke;
    }
    let mut rows = vec![0; h.len()];
    for y in 0..capital.height {
        rows[capital.top + y] = capital.row(character, y);
    }
    Some(rows)
}
