//! Indents XML for display.

const MAX_INDENT_DEPTH: usize = 12;

/// Returns `text` with each element on its own line, or `None` if it does not start with `<`.
pub fn indent_xml(text: &str) -> Option<String> {
    if !text.starts_with('<') {
        return None;
    }
    let mut indented = String::new();
    let mut depth = 0_usize;
    for (index, chunk) in text.split_inclusive('>').enumerate() {
        let tag = &chunk[chunk.rfind('<').unwrap_or(0)..];
        let is_closing_tag = tag.starts_with("</");
        depth = depth.saturating_sub(is_closing_tag.into());
        // A tag that follows text stays on that text's line.
        if index > 0 && tag.len() == chunk.len() {
            indented += &format!("\n{}", "  ".repeat(depth.min(MAX_INDENT_DEPTH)));
        }
        indented += chunk;
        depth +=
            usize::from(!is_closing_tag && !tag.ends_with("/>") && !tag.starts_with("<?") && !tag.starts_with("<!"));
    }
    Some(indented)
}
