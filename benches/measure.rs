//! What both benchmarks use.

/// Runs the benchmarks whose names contain an argument, or all of them when there is none.
pub fn run(benchmarks: &[(&str, fn())]) {
    let wanted: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    for (name, benchmark) in benchmarks
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|part| name.contains(part)))
    {
        println!("\n{name}");
        benchmark();
    }
}

/// `share` is 0.5 for the median.
pub fn percentile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

/// A song whose 512 × 512 grid repeats some rows of operators from edge to edge.
pub fn full_grid(settings: &str, rows: &[&str]) -> String {
    let row = |y: usize| rows[y % rows.len()].chars().cycle().take(512).collect::<String>() + "\n";
    format!("{settings}\ngrid = '''\n{}'''\n", (0..512).map(row).collect::<String>())
}

/// An operator in every three cells of every other row, which is as many as can each have inputs and a result.
pub const DENSE_LOGIC: [&str; 2] = ["1C82D43U81A23M41R9", "."];
