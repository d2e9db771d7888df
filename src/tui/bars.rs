//! Draws the header, the notice and the key bar around the current view.

use ratatui::{
    layout::Rect,
    text::{Line, Span},
};

use super::{
    keys::{Action, Context},
    state::{Notice, Session},
    views::{KeyHint, TABS, Tab},
    widgets::{Canvas, create_span, get_style, layout, measure_line, prose},
};
use crate::{
    Charset,
    convert::Framing,
    display::{self, Role},
};

/// Draws the tabs on the left of `area` with `current` highlighted, and the options for `context` on the right. A
/// narrow header omits the tabs' keys first, then the inactive direction, then the other tabs.
pub fn draw_header(current: &Tab, context: Context, session: &Session, area: Rect, canvas: &mut Canvas) {
    let format_tab = |tab: &Tab, shows_key: bool| {
        if tab.action == current.action {
            return Span::styled(format!(" {} ", tab.title), get_style(Role::Strong).reversed());
        }
        let keys = session.settings.keymap.find_keys(tab.action, Context::CONVERT);
        let key = keys.first().filter(|_| shows_key).map(|key| format!("{key:#} ")).unwrap_or_default();
        create_span(Role::Faint, format!(" {key}{} ", tab.title))
    };
    let name = create_span(Role::Escape, " urlix ");
    let [with_keys, all_tabs] = [true, false].map(|shows_key| {
        Line::from_iter([name.clone()].into_iter().chain(TABS.iter().map(|tab| format_tab(tab, shows_key))))
    });
    let current_tab = Line::from(vec![name, format_tab(current, false)]);
    let long_options = format_options(context, session, true);
    let short_options = format_options(context, session, false);

    let fits = |left: &Line, right: &Line| measure_line(left) + measure_line(right) <= area.width.into();
    let layouts = [
        (&with_keys, &long_options),
        (&all_tabs, &long_options),
        (&all_tabs, &short_options),
        (&current_tab, &long_options),
        (&current_tab, &short_options),
    ];
    match layouts.into_iter().find(|(left, right)| fits(left, right)) {
        Some((left, right)) => {
            canvas.draw_line(area, 0, left.clone());
            canvas.draw_line_right_aligned(area, right.clone());
        }
        None => canvas.draw_line_right_aligned(area, short_options.clone()),
    }
}

fn format_options(context: Context, session: &Session, shows_both_directions: bool) -> Line<'static> {
    let mut line = Line::default();
    if context.intersects(Context::CONVERTERS) {
        line.extend(
            list_changed_settings(session).into_iter().map(|setting| create_span(Role::Label, format!(" {setting} "))),
        );
    }
    if context.intersects(Context::CONVERT | Context::ENCODERS) {
        let (active, inactive) = (Role::Strong, Role::Faint);
        let is_decoded_edit = context == Context::CONVERT && session.input.decoded_edit().is_some();
        line.extend(match (session.options().is_decoding() && !is_decoded_edit, shows_both_directions) {
            (false, true) => vec![create_span(active, " ENCODE"), create_span(inactive, " · decode ")],
            (true, true) => vec![create_span(inactive, " encode · "), create_span(active, "DECODE ")],
            (false, false) => vec![create_span(active, " ENCODE ")],
            (true, false) => vec![create_span(active, " DECODE ")],
        });
    }
    line
}

/// Returns a label for each option that differs from its default.
fn list_changed_settings(session: &Session) -> Vec<String> {
    let options = session.options();
    let overrides = session.settings.overrides();
    let mut settings = Vec::new();
    if options.charset != Charset::UTF_8 {
        settings.push(options.charset.to_string());
    }
    let switches =
        [("lines", options.framing == Framing::Lines), ("repeat", options.repeat), ("lower", overrides.lower)];
    settings.extend(switches.into_iter().filter(|(_, is_on)| *is_on).map(|(name, _)| name.to_owned()));
    for (flag, characters) in [("keep", &overrides.keep), ("escape", &overrides.escape)] {
        if !characters.is_empty() {
            settings.push(format!("{flag} {}", display::sanitize_line(characters.as_bytes())));
        }
    }
    settings
}

/// Draws `notice` over the last rows of `view_area`, which contain only notes.
pub fn draw_notice(notice: &Notice, view_area: Rect, canvas: &mut Canvas) {
    let lines = prose::format_paragraph(notice.role, &notice.text, view_area.width.into());
    let (_, area) = layout::split_bottom_rows(view_area, lines.len().min(3) as u16);
    canvas.clear(area);
    canvas.draw_lines(area, lines);
}

/// The actions that always fit in Convert's key bar at 80 columns, in descending priority.
const CONVERT_PRIORITY: [Action; 5] = [Action::Copy, Action::Help, Action::Flip, Action::NextMode, Action::Print];

/// Draws the view's key `hints` in `area`, followed by the menu, Help and exit keys for `context`. Hints are dropped in
/// order of priority until the bar fits.
pub fn draw_key_bar(mut hints: Vec<KeyHint>, context: Context, session: &Session, area: Rect, canvas: &mut Canvas) {
    let theme = canvas.theme;
    let find_key = |action| session.settings.keymap.find_keys(action, context).first().copied();
    let exit_hint = match context {
        Context::CONVERT if find_key(Action::Quit).is_some() => (Action::Quit, "quit"),
        Context::CONVERT => (Action::Cancel, "quit"),
        Context::FIELD | Context::FILTER | Context::MENU => (Action::Back, "cancel"),
        _ => (Action::Back, "back"),
    };
    hints.extend(match context {
        Context::MENU | Context::HELP | Context::SECRETS | Context::FILTER => vec![exit_hint],
        Context::CONVERT => vec![(Action::Menu, "menu"), exit_hint],
        _ => vec![(Action::Menu, "menu"), (Action::Help, "help"), exit_hint],
    });
    hints.retain(|&(action, _)| find_key(action).is_some());
    let mut drop_order = get_drop_order(&hints, exit_hint.0, context).into_iter();
    loop {
        let mut line = Line::default();
        for (key, label) in hints.iter().filter_map(|&(action, label)| Some((find_key(action)?, label))) {
            let separator = if line.spans.is_empty() { " " } else { "  " };
            let key = format!("{separator}{key:#}").replace('⇧', theme.choose_symbol("⇧", "S-"));
            line.extend([create_span(Role::Escape, key), create_span(Role::Plain, format!(" {label}"))]);
        }
        match drop_order.next() {
            Some(dropped) if measure_line(&line) > area.width.into() && hints.len() > 1 => {
                hints.retain(|hint| hint.0 != dropped)
            }
            _ => {
                canvas.clear(area);
                return canvas.draw_line(area, 0, line);
            }
        }
    }
}

/// Returns the actions of `hints` in ascending priority for `context`. `exit_action` is the action that closes the
/// view. The menu lists every action, so it substitutes for an unbound Help.
fn get_drop_order(hints: &[KeyHint], exit_action: Action, context: Context) -> Vec<Action> {
    let actions: Vec<_> = hints.iter().map(|(action, _)| *action).collect();
    let is_general = |action: &Action| [Action::Menu, Action::Help, exit_action].contains(action);
    let mut priority = Vec::new();
    if context == Context::CONVERT {
        let has_help = actions.contains(&Action::Help);
        priority.extend(
            CONVERT_PRIORITY.map(|action| if action == Action::Help && !has_help { Action::Menu } else { action }),
        );
        priority.extend(actions.iter().find(|action| !priority.contains(action) && !is_general(action)).copied());
        priority.extend([exit_action, Action::Menu]);
    } else {
        priority.extend(actions.iter().find(|action| matches!(action, Action::Copy | Action::CopyUrl)));
        priority.push(Action::Menu);
        priority.extend(context.intersects(Context::STRUCTURE_OR_LIST).then_some(Action::Accept));
        priority.push(exit_action);
        priority.extend(actions.iter().filter(|action| !is_general(action)).take(5));
        priority.push(Action::Help);
    }
    priority.extend(&actions);
    let mut order = actions;
    order.sort_by_key(|action| std::cmp::Reverse(priority.iter().position(|other| other == action)));
    order
}
