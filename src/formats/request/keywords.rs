//! The selector keywords for the parts of a request in any syntax.

use crate::layer::{ChildKind, Keyword};

pub(crate) static METHOD: Keyword = Keyword::new_leaf("method");
pub(crate) static STATUS: Keyword = Keyword::new_leaf("status");
pub(crate) static URL: Keyword = Keyword::new("url");
pub(crate) static BODY: Keyword = Keyword::new("body");

pub(crate) static KEYWORDS: [&Keyword; 4] = [&METHOD, &STATUS, &URL, &BODY];

/// Whether a request can have a child of this `kind`.
pub(crate) fn is_request_child(kind: ChildKind) -> bool {
    match kind {
        ChildKind::Keyword(keyword) => KEYWORDS.contains(&keyword),
        _ => matches!(kind, ChildKind::Header | ChildKind::Cookie | ChildKind::Flag),
    }
}

/// Returns the sort key of `kind` in a tree: the method, URL and status, then headers and flags, then the body.
pub(crate) fn get_sort_rank(kind: ChildKind) -> usize {
    match kind {
        ChildKind::Keyword(keyword) if *keyword == BODY => 2,
        ChildKind::Keyword(_) => 0,
        _ => 1,
    }
}
