//! Draws Convert's input and output panes.

use ratatui::style::Style;

use super::state::{ConvertView, map_offset_to_pane};
use crate::{
    codec::set::AsciiSet,
    convert::Options,
    display::{Role, format_quantity},
    tui::{
        keys::{Action, Context},
        state::{Session, TextCounts, decoded::find_delimiters},
        views::input_box,
        widgets::{Canvas, FrameTitles, Pane, get_style, layout, pane},
    },
};

const AT_CURSOR: Style = Style::new().bold().underlined();

pub fn draw_input(view: &ConvertView, session: &Session, canvas: &mut Canvas) {
    if session.input.decoded_edit().is_some() {
        return draw_decoded_input(view, session, canvas);
    }
    let counts = format_counts(session.derived.preview().input_counts, session.options().is_decoding());
    let is_plain_text = !session.options().is_decoding() && !view.summary.value().has_url;
    let can_select_word = is_plain_text && session.input.editor().selection().is_none() && session.text().contains(' ');
    let tip = if can_select_word && !session.input.editor().is_read_only() {
        "Shift+arrows select a part to encode alone"
    } else {
        ""
    };
    let titles = FrameTitles {
        remark: &counts,
        footer: [tip, ""],
        is_focused: !view.is_output_focused(),
        ..FrameTitles::default()
    };
    let mut pane = input_box::draw_frame(session, titles, view.areas.input, canvas);
    pane.marks.splice(..0, view.checker.findings().iter_marks(0));
    if session.derived.preview().selection.is_none() {
        pane.marks.extend(view.mapping.clone().map(|mapping| (mapping.input, AT_CURSOR)));
    }
    pane.draw_in_box(view.areas.input, canvas);
}

/// Draws the decoded input. Delimiters are also underlined, so that they differ from data when `NO_COLOR` is set.
fn draw_decoded_input(view: &ConvertView, session: &Session, canvas: &mut Canvas) {
    let projection = session.derived.projection();
    let text = projection.text().as_bytes();
    let area = view.areas.input;
    let top = session.input.top.min(text.len());
    let visible =
        top..pane::wrap_in_box(text, area).iter_rows(top).nth(layout::count_inner_rows(area)).unwrap_or(text.len());
    let delimiters = find_delimiters(session.text().as_bytes(), projection.to_encoded_range(visible.clone()));

    let counts = format_counts(TextCounts::from_plain_text(projection.text()), false);
    let legend = if delimiters.is_empty() { "" } else { "only underlined signs are delimiters" };
    let is_focused = !view.is_output_focused();
    canvas.draw_frame(
        area,
        FrameTitles {
            title: "Input",
            subtitle: "decoded",
            remark: &counts,
            footer: [legend, ""],
            is_focused,
            ..FrameTitles::default()
        },
    );

    let delimiter_ranges = delimiters.into_iter().map(|offset| projection.to_decoded_range(&(offset..offset + 1)));
    let mut marks: Vec<_> = delimiter_ranges.map(|range| (range, get_style(Role::Delimiter).underlined())).collect();
    marks.extend(projection.find_undecoded_escapes(visible).map(|range| (range, get_style(Role::Escape).reversed())));
    marks.extend(session.get_decoded_selection().map(|range| (range, Style::new().reversed())));
    let cursor = is_focused.then(|| map_offset_to_pane(session, session.input.editor().cursor()));
    Pane { text, top, is_plain: true, marks, cursor, ..Pane::default() }.draw_in_box(area, canvas);
}

pub fn draw_output(view: &ConvertView, session: &Session, canvas: &mut Canvas) {
    let preview = session.derived.preview();
    let is_decoded_edit = session.input.decoded_edit().is_some();
    let is_encoded = is_decoded_edit || !session.options().is_decoding();
    let counts = format_counts(preview.output_counts, is_encoded);
    let mut titles = FrameTitles {
        title: if preview.is_truncated { "Output, the first 256 MiB" } else { "Output" },
        footer: ["", &counts],
        is_focused: view.is_output_focused(),
        ..FrameTitles::default()
    };
    let mut marks = Vec::new();
    let caption;
    if is_decoded_edit {
        let subject = if view.summary.value().has_url { "your link" } else { "your text" };
        caption = match view.edited_ranges.len() {
            0 => format!("{subject}, unchanged"),
            count => format!("{subject}, with {}", format_quantity(count, "change")),
        };
        titles.subtitle = &caption;
        marks.extend(view.checker.findings().iter_marks(0));
        marks.extend(view.edited_ranges.iter().map(|range| (range.clone(), get_style(Role::Label).reversed())));
    } else {
        caption = describe_mode(session, layout::get_inner_area(view.areas.output).width.into());
        titles.mode = Some(if preview.selection.is_some() { preview.options.mode } else { session.options().mode });
        titles.footer[0] = &caption;
        marks.extend(view.mapping.clone().map(|mapping| (mapping.output, AT_CURSOR)));
    }
    canvas.draw_frame(view.areas.output, titles);
    let is_encoded = is_encoded || session.options().mode.is_whole_url();
    Pane { text: &preview.output, top: view.output_top, is_encoded, marks, ..Pane::default() }
        .draw_in_box(view.areas.output, canvas);
}

fn format_counts(counts: TextCounts, is_encoded: bool) -> String {
    if counts.bytes == 0 {
        return String::new();
    }
    let other =
        if is_encoded { format_quantity(counts.escapes, "escape") } else { format_quantity(counts.bytes, "byte") };
    format!("{} · {other}", format_quantity(counts.chars, "char"))
}

/// Returns the mode's caption. For a detected mode, the caption also describes the next mode, and must fit in `width`.
fn describe_mode(session: &Session, width: usize) -> String {
    let options = session.options();
    if session.derived.preview().selection.is_some() {
        return format!("only the selection is {}", if options.is_decoding() { "decoded" } else { "encoded" });
    }
    if !session.settings.is_mode_detected() {
        return get_mode_purpose(&options).into();
    }
    let key = session.settings.keymap.format_key_name(Action::NextMode, Context::CONVERT);
    let captions = if options.is_decoding() {
        [format!("+ is a space; {key} keeps it (rfc3986)"), format!("+ is a space; {key} keeps it")]
    } else {
        [format!("a working URL; {key} makes it one value (rfc3986)"), format!("a working URL; {key}: one value")]
    };
    captions.into_iter().find(|caption| caption.len() + 2 <= width).unwrap_or_default()
}

fn get_mode_purpose(options: &Options) -> &'static str {
    match options.mode {
        mode if !options.is_decoding() || mode.decodes_utf16_escapes() => mode.purpose(),
        mode if mode.is_whole_url() => "the same URL, readable",
        mode if mode.is_plus_space => "a + is read as a space",
        mode if mode.preserved_escapes != AsciiSet::EMPTY => "delimiters stay escaped",
        _ => "a + is left as it is",
    }
}
