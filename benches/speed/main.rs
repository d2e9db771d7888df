//! `cargo bench [-- library|commands|urls|logs|requests|terminal|screens|growth]` prints each time together with a
//! baseline that is measured in the same run.

mod commands;
mod editing;
mod inputs;
mod library;
mod programs;
mod records;
mod samples;
mod screens;
mod terminal;

use std::time::{Duration, Instant};

fn main() {
    let filters: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let groups: [(&str, fn()); 8] = [
        // Spawning gets slower as this process's memory grows, so the terminal benchmarks run first.
        ("terminal", terminal::run),
        ("library", library::run),
        ("commands", commands::bench_conversions),
        ("urls", commands::bench_url_commands),
        ("logs", records::bench_logs),
        ("requests", records::bench_requests),
        ("screens", screens::run),
        ("growth", commands::bench_scaling),
    ];
    for (name, run) in groups {
        if filters.is_empty() || filters.iter().any(|filter| filter == name) {
            run();
        }
    }
}

/// Calls `work` `run_count` times, and returns the minimum duration in seconds.
fn measure_min_time(run_count: usize, mut work: impl FnMut()) -> f64 {
    let time_run = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64()
    };
    (0..run_count).map(time_run).fold(f64::INFINITY, f64::min)
}

fn print_heading(title: &str) {
    println!("\n{title}");
}

fn print_row(name: &str, urlix_seconds: f64, peer: &str, peer_seconds: f64) {
    let [our_time, their_time] = [urlix_seconds, peer_seconds].map(Duration::from_secs_f64);
    println!("  {name:<42}{our_time:>9.1?}  {:>6.2}×  {peer} {their_time:.1?}", peer_seconds / urlix_seconds);
}

fn compute_median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
