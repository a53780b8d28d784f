//! Turning a wave into one-bit steps. The build script uses it too, so it needs nothing else of the crate.

/// How many of the 128 levels a full-scale wave reaches on each side of its centre.
const SWING: f32 = 40.0;

/// `wave` runs from -1 to 1, with a value for each bit. The steps start at level 0, and end there.
pub fn encode(wave: &[f32], most_bytes: usize) -> Vec<u8> {
    let targets = lift(wave, most_bytes.saturating_mul(8));
    let mut bytes = vec![0; targets.len().div_ceil(8).next_multiple_of(16).min(most_bytes - 1) + 1];
    let mut level = 0.0;
    for (bit, target) in targets.iter().enumerate() {
        // At level 0 a falling bit changes nothing, so silence there is free of the idle whine.
        let rises = *target > f32::max(level, 1.0) && level < 126.0;
        bytes[bit / 8] |= u8::from(rises) << (bit % 8);
        level = if rises { level + 2.0 } else { f32::max(level - 2.0, 0.0) };
    }
    bytes
}

/// The levels to aim for. The chip has no negative ones, and a level left high would make the triangle and the
/// noise quieter, so the wave rides on a floor that follows its troughs and comes back to 0.
fn lift(wave: &[f32], most_bits: usize) -> Vec<f32> {
    const FLOOR_RISE: f32 = 0.1;
    const FLOOR_FALL: f32 = 0.012;
    const FADE_BITS: usize = 320;
    let mut levels: Vec<f32> = wave.iter().map(|value| value.clamp(-1.0, 1.0) * SWING).collect();
    let mut floors = Vec::with_capacity(levels.len());
    let mut floor = 0f32;
    while floors.len() < most_bits && (floors.len() < levels.len() || floor > 0.0) {
        floor = (floor - FLOOR_FALL).max(levels.get(floors.len()).map_or(0.0, |level| -level)).max(0.0);
        floors.push(floor);
    }
    levels.resize(floors.len(), 0.0);
    for (bit, level) in levels.iter_mut().enumerate().rev() {
        floor = (floor - FLOOR_RISE).max(floors[bit]);
        *level = (*level + floor) * ((most_bits - bit).saturating_sub(64) as f32 / FADE_BITS as f32).min(1.0);
    }
    levels.resize((levels.len() + 64).min(most_bits), 0.0);
    levels
}
