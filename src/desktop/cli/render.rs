//! `chipgrid render`: one export, or many at once.

use super::arguments::Render;
use super::progress::{self, REFRESH};
use super::{Failure, Outcome, interruption, open_performance, report, warn};
use crate::error::{Error, Result};
use crate::export::{self, Format, Progress, STANDARD_OUTPUT};
use crate::files::{self, Inputs};
use crate::song::Song;
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

struct Task {
    /// Several are the tracks of one file.
    sources: Vec<PathBuf>,
    out: PathBuf,
    watch: Progress,
}

pub fn render(arguments: &Render) -> Outcome {
    let sources = arguments.take.as_ref().map_or(arguments.songs.clone(), |take| vec![take.clone()]);
    let out = &arguments.output;
    let ends_in_slash = out.to_string_lossy().ends_with(std::path::is_separator);
    let is_folder = out.is_dir() || ends_in_slash;
    let names_a_file = !is_folder
        && (out == Path::new(STANDARD_OUTPUT) || Format::with_ending(&files::ending(out)).is_some());
    let is_album = names_a_file
        && Format::with_ending(&files::ending(out)).is_some_and(|format| format.tracks.is_some());
    let into_folder = is_folder || (sources.len() > 1 && !is_album) || arguments.to.is_some();
    if into_folder && names_a_file {
        return Err(Failure::Usage(
            Error::new("with several songs or --to, OUT is a folder, or an nsf, nsfe or nes")
                .in_file(out.display()),
        ));
    }
    let ending = arguments.to.as_deref().and_then(Format::with_ending).map_or("wav", Format::ending);
    let cancelled = interruption();
    let task = |sources: &[PathBuf]| {
        let out = if into_folder {
            out.join(format!("{}.{ending}", files::stem(&sources[0])))
        } else {
            out.clone()
        };
        Task { sources: sources.into(), out, watch: Progress::cancelled_by(cancelled.clone()) }
    };
    let tasks: Vec<Task> = sources.chunks(if is_album { sources.len() } else { 1 }).map(task).collect();
    Format::choose(&tasks[0].out, &arguments.options).map_err(Failure::Usage)?;
    if into_folder {
        files::make_folder(out)?;
    }
    match run_all(&tasks, arguments) {
        0 => Ok(()),
        failed if tasks.len() > 1 => {
            Err(Error::new(format!("{failed} of {} songs failed", tasks.len())).into())
        }
        _ => Err(Failure::Reported),
    }
}

/// Gives how many failed.
fn run_all(tasks: &[Task], arguments: &Render) -> usize {
    // One song's output may be another's sample, so all are looked at before any is written.
    let mut inputs = Inputs::default();
    for task in tasks {
        inputs.add(task.sources.clone());
        if tasks.len() > 1 {
            inputs.add(Song::paths_named_in(&task.sources[0]));
        }
    }
    let next = AtomicUsize::new(0);
    let (results, finished) = crossbeam_channel::unbounded();
    let work = |results: Sender<Result<Vec<Error>>>| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for index in indices.take_while(|index| *index < tasks.len()) {
            results.send(run(&tasks[index], &tasks[..index], arguments, inputs.clone())).ok();
        }
    };
    std::thread::scope(|scope| {
        let reporter = scope.spawn(|| report_all(tasks, finished));
        for _ in 1..std::thread::available_parallelism().map_or(1, usize::from).min(tasks.len()) {
            let results = results.clone();
            scope.spawn(|| work(results));
        }
        work(results);
        reporter.join().expect("reporting does not panic")
    })
}

/// Shows the progress, and each result as it comes. Gives how many failed.
fn report_all(tasks: &[Task], finished: Receiver<Result<Vec<Error>>>) -> usize {
    let bar = progress::bar();
    let mut failed = 0;
    loop {
        match finished.recv_timeout(REFRESH) {
            Ok(Ok(warnings)) => bar.suspend(|| warnings.iter().for_each(warn)),
            Ok(Err(error)) => {
                failed += 1;
                bar.suspend(|| report(&error));
            }
            Err(RecvTimeoutError::Timeout) => {
                let done: f64 = tasks.iter().map(|task| task.watch.done()).sum();
                progress::show(&bar, done / tasks.len() as f64);
            }
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    bar.finish_and_clear();
    failed
}

fn run(task: &Task, earlier: &[Task], arguments: &Render, mut inputs: Inputs) -> Result<Vec<Error>> {
    if let Some(other) = earlier.iter().find(|other| other.out.as_os_str().eq_ignore_ascii_case(&task.out)) {
        let cause = format!(
            "it has the same name as {}, so both would be {}",
            other.sources[0].display(),
            task.out.display()
        );
        return Err(Error::new(cause).in_file(task.sources[0].display()));
    }
    let open = |source: &PathBuf| open_performance(source, arguments.take.is_some(), arguments.dialect);
    let performances = task.sources.iter().map(open).collect::<Result<Vec<_>>>()?;
    let songs = performances.iter().map(|performance| &performance.song);
    inputs.add(songs.clone().flat_map(|song| song.asset_paths()));
    let foreseen: Vec<Error> = songs.flat_map(|song| song.warnings()).collect();
    let mut met = export::render(&performances, &task.out, &arguments.options, &inputs, &task.watch)?;
    met.retain(|warning| foreseen.iter().all(|known| !warning.cause().ends_with(known.cause())));
    Ok([foreseen, met].concat())
}
