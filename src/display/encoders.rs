//! Formats lists of modes and of the encoders that they emulate.

use crate::{Mode, ops::compare::ModeComparison};

/// Joins the names of `modes`. The complete group of the URL Standard's sets is abbreviated to `whatwg-*`.
pub fn format_mode_names(modes: &[Mode]) -> String {
    let has_all = Mode::every().filter(|mode| mode.is_whatwg()).all(|mode| modes.contains(&mode));
    let names = modes.iter().filter(|mode| !(has_all && mode.is_whatwg())).map(|mode| mode.name());
    names.chain(has_all.then_some("whatwg-*")).collect::<Vec<_>>().join(", ")
}

/// Joins the names of `modes` for the TUI. A URL Standard set is named only if `modes` contains no other encoder.
pub fn format_mode_names_briefly(modes: &[Mode]) -> String {
    let encoders: Vec<_> = modes.iter().copied().filter(|mode| !mode.is_whatwg()).collect();
    match modes.first() {
        Some(set) if encoders.is_empty() => set.purpose().into(),
        _ => format_mode_names(&encoders),
    }
}

/// Returns a sentence that lists the encoders that could have produced the input.
pub fn describe_encoders(comparison: &ModeComparison) -> String {
    describe_encoders_with(comparison, format_mode_names)
}

pub fn describe_encoders_briefly(comparison: &ModeComparison) -> String {
    describe_encoders_with(comparison, format_mode_names_briefly)
}

fn describe_encoders_with(comparison: &ModeComparison, format_names: fn(&[Mode]) -> String) -> String {
    let others: Vec<_> = Mode::every().filter(|mode| !comparison.possible_encoders.contains(mode)).collect();
    match (comparison.possible_encoders.len(), others.len()) {
        (0, _) => "No single encoder writes this, so it was assembled or edited.".into(),
        (_, 0) => "Any encoder could have written this.".into(),
        (match_count, other_count) if match_count > 2 * other_count => {
            format!("Could have been written by any encoder but {}.", format_names(&others))
        }
        _ => format!("Could have been written by {}.", format_names(&comparison.possible_encoders)),
    }
}
